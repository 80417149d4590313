"""Store the output of a command, a file or a folder as a baseline in .golden/NAME/.

A command is run twice, in a pinned environment, and refused if the two outputs differ.
With --each, it stores a family: one baseline for each file that the glob matches.
"""

from __future__ import annotations

import argparse
import functools
import sys

from golden_hooks.baselines.draft import CaptureOptions, Unstable
from golden_hooks.baselines.format.meta import Membership, Meta
from golden_hooks.baselines.format.written import glob_problem
from golden_hooks.baselines.freeze import FreezeRequest, Frozen, freeze, plan_family, stored_stdin
from golden_hooks.baselines.locate import Project, open_project
from golden_hooks.cli import capture_flags, rewriting
from golden_hooks.cli.arguments import Parser, add_jobs
from golden_hooks.cli.capture_flags import filled
from golden_hooks.cli.console import complain, say
from golden_hooks.common import layout
from golden_hooks.common.errors import UsageError
from golden_hooks.common.text import decode
from golden_hooks.diff.excerpt import excerpt

EXAMPLE = """\
golden-hooks freeze report --cmd 'python report.py' --input '*.py'
golden-hooks freeze log --cmd ./serve-once --mask 'req-[0-9]+' --why 'ids are random'
golden-hooks freeze scenes --each 'scenes/*.json' --cmd './render {input}' --input 'src/**'
golden-hooks freeze plots --cmd 'python plot.py' --writes 'out/*.png'
golden-hooks freeze orbit --file orbit.json --compare json --atol 1e-9"""

_PIPED_LIMIT = 128 * 1024
_SWITCHES = {
    "--stderr": "pin stderr too",
    "--serial": "never run it in parallel with others",
    "--once": "do not run the command a second time",
    "--allow-empty": "accept empty output",
    "--allow-secret": "accept output that seems to hold a credential",
    "--allow-outside": "accept a source outside the repository",
}


def configure(parser: Parser) -> None:
    parser.add_argument("name", metavar="NAME")
    add_settings(parser, needs_source=True)
    parser.add_argument(
        "--oracle", metavar="PATH", help="expect this output of an independent implementation"
    )
    parser.add_argument(
        "--source", type=filled, metavar="TEXT", help="the name of that implementation"
    )
    parser.add_argument(
        "--allow-zero", action="store_true", help="accept a tolerance that lets a value pass as 0"
    )
    parser.add_argument(
        "--force",
        action="store_true",
        help="replace an existing baseline, even an oracle, without approving that",
    )


def add_settings(parser: Parser, *, needs_source: bool) -> None:
    """Add the flags for a baseline's settings, which `freeze` and `amend` share."""
    source = parser.add_mutually_exclusive_group(required=needs_source)
    source.add_argument(
        "--cmd", type=filled, metavar="COMMAND", help="pin its stdout and exit code"
    )
    source.add_argument("--file", type=filled, metavar="PATH", help="pin a file")
    source.add_argument("--dir", type=filled, metavar="PATH", help="pin every file of a folder")
    for flag, metavar, text in (
        ("--each", "GLOB", "run the command with each matching file as {input}; repeatable"),
        ("--input", "GLOB", "check it only when a matching file changes; repeatable"),
        ("--invariant", "COMMAND", "must succeed, given the output on stdin; repeatable"),
    ):
        parser.add_argument(
            flag, action="append", default=[], type=filled, metavar=metavar, help=text
        )
    parser.add_argument(
        "--writes",
        action="append",
        default=[],
        type=_written_glob,
        metavar="GLOB",
        help="pin the files that it writes there; !GLOB allows others; repeatable",
    )
    for flag, metavar, text in (
        ("--stdin", "FILE", "give it this file, such as {input}; - stores what is piped in"),
        ("--variant", "COMMAND", "keep one output for each key that this prints"),
        ("--only-if", "COMMAND", "skip the baseline where this fails"),
        ("--args", "FILE", "put the words of this file, such as {stem}.args, in place of {args}"),
    ):
        parser.add_argument(flag, type=filled, metavar=metavar, help=text)
    capture_flags.add_normalization(parser)
    capture_flags.add_masks(parser)
    capture_flags.add_comparison(parser, for_baseline=True)
    capture_flags.add_pins(parser)
    capture_flags.add_timeout(parser)
    for flag, text in _SWITCHES.items():
        parser.add_argument(flag, action="store_true", help=text)
    add_jobs(parser)
    rewriting.add_reason(parser)


def _written_glob(text: str) -> str:
    if problem := glob_problem(text):
        raise argparse.ArgumentTypeError(f"'{text}' {problem}")
    return text


def with_stdin(project: Project, meta: Meta, typed: str | None, home: str) -> Meta:
    """Apply `--stdin`."""
    if typed is None:
        return meta
    if typed == "-":
        return meta._replace(stdin=None, stdin_text=_piped_text())
    return meta._replace(stdin=stored_stdin(project, typed, home), stdin_text=None)


@functools.cache
def _piped_text() -> str:
    data = sys.stdin.buffer.read(_PIPED_LIMIT + 1)
    if len(data) > _PIPED_LIMIT:
        raise UsageError("more than 128 KiB was piped in", "save it, and use --stdin FILE")
    return decode(data)


def capture_options(args: argparse.Namespace) -> CaptureOptions:
    return CaptureOptions(
        args.once, args.allow_empty, args.allow_outside, args.force, args.jobs, args.allow_secret
    )


def run(args: argparse.Namespace) -> int:
    options = capture_options(args)._replace(allow_zero=args.allow_zero)
    request = FreezeRequest(
        args.name, _settings(args), args.oracle, options, args.reason is not None
    )
    with open_project() as project:
        rewriting.require_approvable(project, args.reason)
        request = request._replace(meta=with_stdin(project, request.meta, args.stdin, project.home))
        if project.home != project.here and request.meta.runs_commands:
            complain(f"note: commands run in {project.home}, which holds {layout.GOLDEN}/")
        if args.each:
            return _freeze_family(project, request, args.reason)
        try:
            frozen = freeze(project, request)
        except Unstable as unstable:
            if unstable.delta is not None:
                complain(excerpt(unstable.delta), lines=True)
            raise
        _report(project, frozen)
        if frozen.replaced and (frozen.written or args.reason is not None):
            rewriting.declare(project, [frozen.baseline], args.reason)
    return 0


def _freeze_family(project: Project, request: FreezeRequest, reason: str | None) -> int:
    plan = plan_family(project, request)
    if plan.errors:
        return rewriting.refuse_plan(plan)
    changed = plan.carry_out()
    rewriting.report_plan(plan, changed, "UPDATED")
    if plan.rewritten or plan.dropped:
        declared = (
            changed if reason is None else {*changed, *(draft[0] for draft in plan.rewritten)}
        )
        rewriting.declare(project, sorted(declared), reason)
    return 0


def _settings(args: argparse.Namespace) -> Meta:
    if (args.oracle is None) != (args.source is None):
        raise UsageError(
            "--oracle and --source go together", "say which implementation wrote the file"
        )
    runs_commands = args.cmd is not None or bool(args.invariant)
    for flag in ("each", "stderr", "writes", "stdin", "variant", "only-if"):
        if getattr(args, flag.replace("-", "_")) and args.cmd is None:
            raise UsageError(f"--{flag} needs --cmd", "leave it out")
    if args.args and not args.each:
        raise UsageError("--args is for a family", "add --each, or write them into --cmd")
    if args.each and args.oracle:
        raise UsageError(
            "--oracle is for one baseline", "freeze the family, then see: oracle --help"
        )
    if not runs_commands and (args.env or args.timeout or args.serial):
        raise UsageError("--env, --timeout and --serial need a command", "leave them out")
    return Meta(
        mode="cmd" if args.cmd else "file" if args.file else "dir",
        command=args.cmd,
        file=args.file or args.dir,
        normalize_eol=args.normalize_eol,
        strip_ansi=args.strip_ansi,
        stderr_sha256="" if args.stderr else None,
        inputs=tuple(args.input),
        env=capture_flags.chosen_pins(args) if runs_commands else {},
        plain_terminal=runs_commands and not args.inherit_env,
        timeout=args.timeout,
        serial=args.serial,
        masks=capture_flags.chosen_masks(args),
        comparison=capture_flags.chosen_comparison(args),
        invariants=tuple(args.invariant),
        oracle=args.source,
        family=Membership(tuple(args.each), args.cmd) if args.each else None,
        writes=tuple(args.writes),
        arguments=args.args,
        only_if=args.only_if,
        variant=args.variant,
    )


def _report(project: Project, frozen: Frozen) -> None:
    meta = frozen.meta
    size = len(frozen.parts.get(layout.OUTPUT, b""))
    line = f"{rewriting.headline('FROZEN', frozen.baseline, meta)} {size} bytes"
    say(line if meta.exit_code is None else f"{line} exit={meta.exit_code}")
    for path in meta.written:
        say(f"  with {path}")
    for change in frozen.changes:
        say(f"  {change}")
    if frozen.replaced:
        rewriting.say_written(project, frozen.written)
    for warning in frozen.warnings:
        complain(f"warning: {warning}")
