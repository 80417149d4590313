"""Store the output of a command, a file or a folder as a baseline in .golden/NAME/.

A command is run twice, in a pinned environment, and refused if the two outputs differ.
"""

from __future__ import annotations

import argparse

from golden_hooks import layout
from golden_hooks.baselines.format.meta import Meta
from golden_hooks.baselines.freeze import FreezeRequest, Frozen, Unstable, freeze
from golden_hooks.baselines.locate import Project, open_project
from golden_hooks.cli import comparing, rewriting
from golden_hooks.cli.arguments import Parser
from golden_hooks.cli.comparing import filled
from golden_hooks.cli.console import complain, say
from golden_hooks.diff.excerpt import excerpt
from golden_hooks.errors import UsageError

EXAMPLE = """\
golden-hooks freeze report --cmd 'python report.py' --input '*.py'
golden-hooks freeze log --cmd ./serve-once --mask 'req-[0-9]+' --why 'ids are random'
golden-hooks freeze orbit --file orbit.json --compare json --atol 1e-9"""

_SWITCHES = {
    "--stderr": "pin stderr too",
    "--serial": "never run it in parallel with others",
    "--once": "do not run the command a second time",
    "--allow-empty": "accept empty output",
    "--allow-outside": "accept a source outside the repository",
    "--force": "replace an existing baseline, even an oracle, without approving that",
}


def configure(parser: Parser) -> None:
    parser.add_argument("name", metavar="NAME")
    source = parser.add_mutually_exclusive_group(required=True)
    source.add_argument(
        "--cmd", type=filled, metavar="COMMAND", help="pin its stdout and exit code"
    )
    source.add_argument("--file", type=filled, metavar="PATH", help="pin a file")
    source.add_argument("--dir", type=filled, metavar="PATH", help="pin every file of a folder")
    for flag, metavar, text in (
        ("--input", "GLOB", "check it only when a matching file changes; repeatable"),
        ("--invariant", "COMMAND", "must succeed, given the output on stdin; repeatable"),
    ):
        parser.add_argument(
            flag, action="append", default=[], type=filled, metavar=metavar, help=text
        )
    comparing.add_normalization(parser)
    comparing.add_masks(parser)
    comparing.add_comparison(parser)
    comparing.add_pins(parser)
    comparing.add_timeout(parser)
    parser.add_argument(
        "--oracle", metavar="PATH", help="expect this output of an independent implementation"
    )
    parser.add_argument(
        "--source", type=filled, metavar="TEXT", help="the name of that implementation"
    )
    for flag, text in _SWITCHES.items():
        parser.add_argument(flag, action="store_true", help=text)
    rewriting.add_reason(parser)


def run(args: argparse.Namespace) -> int:
    request = FreezeRequest(
        args.name,
        _settings(args),
        oracle_path=args.oracle,
        once=args.once,
        allow_empty=args.allow_empty,
        allow_outside=args.allow_outside,
        replace=args.reason is not None,
        force=args.force,
    )
    with open_project() as project:
        rewriting.require_approvable(project, args.reason)
        if project.home != project.here and request.meta.runs_commands:
            complain(f"note: commands run in {project.home}, which holds {layout.GOLDEN}/")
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


def _settings(args: argparse.Namespace) -> Meta:
    if (args.oracle is None) != (args.source is None):
        raise UsageError(
            "--oracle and --source go together", "say which implementation wrote the file"
        )
    runs_commands = args.cmd is not None or bool(args.invariant)
    if args.stderr and args.cmd is None:
        raise UsageError("--stderr needs --cmd", "leave it out")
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
        env=comparing.chosen_pins(args) if runs_commands else {},
        timeout=args.timeout,
        serial=args.serial,
        masks=comparing.chosen_masks(args),
        comparison=comparing.chosen_comparison(args),
        invariants=tuple(args.invariant),
        oracle=args.source,
    )


def _report(project: Project, frozen: Frozen) -> None:
    meta = frozen.meta
    size = len(frozen.parts[layout.OUTPUT])
    line = f"{rewriting.headline('FROZEN', frozen.baseline, meta)} {size} bytes"
    say(line if meta.exit_code is None else f"{line} exit={meta.exit_code}")
    for change in frozen.changes:
        say(f"  {change}")
    if frozen.replaced:
        rewriting.say_written(project, frozen.written)
    for warning in frozen.warnings:
        complain(f"warning: {warning}")
