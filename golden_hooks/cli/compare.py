"""Replay a corpus against a reference and a candidate, and say passed, failed or blocked.

Each revision is exported to a scratch folder, and every case runs in a private copy of it.
Exit codes: 0 passed, 1 failed, 2 blocked.
"""

from __future__ import annotations

import argparse
import os
from functools import partial

from golden_hooks.baselines.output.masks import NAMED, Mask
from golden_hooks.cli import arguments, capture_flags
from golden_hooks.cli.capture_flags import filled
from golden_hooks.cli.output import add_format, deliver
from golden_hooks.cli.progress import shown_progress
from golden_hooks.common import layout, process
from golden_hooks.common.environment import program
from golden_hooks.common.errors import ConfigError, UsageError
from golden_hooks.common.globs import Globs
from golden_hooks.common.text import shell_word
from golden_hooks.compare.config_table import SCENARIOS, CompareTable
from golden_hooks.compare.corpus import MUTANT_LIMIT
from golden_hooks.compare.run import BLOCKED, run_comparison
from golden_hooks.compare.settings import Rules, Settings
from golden_hooks.config import disk_config
from golden_hooks.git.repository import Repository
from golden_hooks.guard.approve import storing
from golden_hooks.guard.approve.record import require_reason
from golden_hooks.report.verdict import Verdict

EXAMPLE = """\
golden-hooks compare --reference v1.4 --corpus 'samples/*.json' --cmd 'python tool.py {input}'
golden-hooks compare --reference-cmd 'jq . {input}' --corpus samples --cmd './pretty {input}'
golden-hooks compare parser --accept --reason 'Dates are now ISO 8601'
golden-hooks compare parser --shard 2/4 --format junit --output compare.xml"""
_REPEATABLE = {
    "--corpus": ("GLOB", "the inputs: a quoted glob, a file or a folder"),
    "--reference": ("REF", "the revision whose behaviour is to be kept"),
    "--reference-cmd": ("COMMAND", "what the reference runs instead of --cmd"),
    "--copy": ("PATH", "copy this git-ignored path into each export"),
    "--ignore-files": ("GLOB", "do not compare these files that a case writes"),
    "--case": ("NAME", "run only this case"),
}
_SINGLE = {
    "--cmd": ("COMMAND", "what to run; {input} is the input's path, and without it stdin is fed"),
    "--candidate": ("REF", "the revision to judge (default: the work tree)"),
    "--setup": ("COMMAND", "build each revision once, in its export"),
    "--control": ("FILE", "an input that must work on every side (default: the first)"),
}


def configure(parser: arguments.Parser) -> None:
    parser.add_argument(
        "names", nargs="*", metavar="NAME", help="take the settings of [compare.NAME] in the config"
    )
    for flag, (metavar, text) in _SINGLE.items():
        parser.add_argument(flag, type=filled, metavar=metavar, help=text)
    for flag, (metavar, text) in _REPEATABLE.items():
        repeatable = f"{text}; repeatable"
        parser.add_argument(
            flag, action="append", default=[], type=filled, metavar=metavar, help=repeatable
        )
    parser.add_argument(
        "--mutate",
        type=arguments.positive_integer,
        metavar="N",
        help="also derive N empty, truncated, boundary and unknown-field inputs from each file",
    )
    parser.add_argument("--seed", type=int, metavar="S", help="for --mutate (default: 0)")
    parser.add_argument(
        "--scenario",
        action="extend",
        default=[],
        type=_scenarios,
        metavar="NAMES",
        help=f"also run each file in these of {','.join(SCENARIOS)}",
    )
    parser.add_argument(
        "--accept", action="store_true", help="record the differences that are found as intended"
    )
    parser.add_argument(
        "--as-shown", metavar="ID", help="for --accept: only if they are those of that report"
    )
    parser.add_argument("--reason", metavar="TEXT", help="for --accept: what reviewers will read")
    capture_flags.add_masks(parser)
    capture_flags.add_comparison(parser)
    capture_flags.add_normalization(parser)
    capture_flags.add_pins(parser)
    capture_flags.add_timeout(parser)
    arguments.add_jobs(parser)
    arguments.add_shard(parser)
    add_format(parser)


def run(args: argparse.Namespace) -> int:
    def judge() -> Verdict:
        with Repository.discover() as repo, shown_progress(delay=0):
            settings = _settings(repo, args)
            store = partial(storing.store, repo, files=(), deleted=set())
            verdict, report, keys = run_comparison(repo, settings, _replay(args), store)
        return Verdict(report, 2 if verdict == BLOCKED else 0, verdict, keys)

    return deliver(args, judge)


def _scenarios(text: str) -> list[str]:
    names = [name.strip() for name in text.split(",")]
    for name in (name for name in names if name not in SCENARIOS):
        raise argparse.ArgumentTypeError(f"'{name}' is not one of {', '.join(SCENARIOS)}")
    return names


def _settings(repo: Repository, typed: argparse.Namespace) -> Settings:
    stored = _stored(repo, typed)
    args = typed if stored is None else _merged(repo, typed, stored)
    _require_a_question(args)
    Globs(args.ignore_files).validate()
    masks, comparison = capture_flags.chosen_masks(args), capture_flags.chosen_comparison(args)
    configured = () if stored is None else (*stored.corpus, stored.control)
    return Settings(
        command=args.cmd,
        corpus=tuple(args.corpus),
        references=tuple(dict.fromkeys(args.reference)),
        reference_commands=tuple(dict.fromkeys(args.reference_cmd)),
        candidate=args.candidate,
        folder=repo.relative(os.getcwd()) if stored is None else "",
        confined=frozenset(filter(None, configured)) - {*typed.corpus, typed.control},
        setup=args.setup,
        copies=tuple(dict.fromkeys(args.copy)),
        control=args.control,
        ignored_files=tuple(args.ignore_files),
        rules=Rules(masks, comparison, args.normalize_eol, args.strip_ansi),
        variables=dict(args.env),
        pins=capture_flags.chosen_pins(args),
        timeout=args.timeout or process.DEFAULT_TIMEOUT,
        mutate=args.mutate or 0,
        seed=args.seed or 0,
        scenarios=tuple(name for name in SCENARIOS if name in args.scenario),
        only=tuple(args.case),
        shard=args.shard,
        jobs=args.jobs,
        accept=require_reason(args.reason or "") if args.accept else None,
        as_shown=args.as_shown,
    )


def _stored(repo: Repository, typed: argparse.Namespace) -> CompareTable | None:
    """The `[compare.NAME]` table that the command line names; None if it names none."""
    names: list[str] = typed.names
    if not names and typed.cmd:
        return None
    tables = disk_config(repo).compare
    if not names:
        if tables:
            raise UsageError("no comparison is named", f"choose from {', '.join(tables)}")
        return None
    if names[0] in tables and not names[1:]:
        return tables[names[0]]
    if os.path.exists(names[-1]):
        raise UsageError(f"unexpected argument {names[-1]}", "put the --corpus glob in quotes")
    if names[1:]:
        raise UsageError("compare takes one NAME", "put a command that has spaces in quotes")
    fix = f"choose from {', '.join(tables)}" if tables else "add it, or give the settings as flags"
    raise UsageError(f"{layout.CONFIG} has no [compare.{names[0]}]", fix)


def _merged(
    repo: Repository, typed: argparse.Namespace, stored: CompareTable
) -> argparse.Namespace:
    """Merge flags over the config: a flag replaces its key, but masks and variables accumulate.

    Paths on the command line are relative to the current folder.
    """
    values = vars(typed).copy()
    if here := repo.relative(os.getcwd()):
        values["corpus"] = [os.path.join(here, path) for path in typed.corpus]
        values["copy"] = [os.path.join(here, path) for path in typed.copy]
        values["control"] = typed.control and os.path.join(here, typed.control)
    for key, value in stored._asdict().items():
        if values[key] is None or values[key] is False or values[key] == []:
            values[key] = value
    for mask in stored.masks:
        if mask.name and mask.name not in NAMED:
            cause = f"{layout.CONFIG}: no mask is called {mask.name}"
            raise ConfigError(cause, f"choose from {', '.join(NAMED)}")
    values["masks"] = [*(Mask(*mask) for mask in stored.masks), *typed.masks]
    values["env"] = [*stored.env, *typed.env]
    return argparse.Namespace(**values)


def _require_a_question(args: argparse.Namespace) -> None:
    """Refuse settings that are incomplete, or that contradict each other."""
    if not args.cmd:
        raise UsageError("there is no command to run", "add --cmd 'prog {input}'")
    if not args.corpus:
        raise UsageError("there is no corpus", "add --corpus 'GLOB'")
    if not args.reference and not args.reference_cmd:
        raise UsageError("there is no reference", "add --reference REF or --reference-cmd COMMAND")
    if not args.reference and args.cmd in args.reference_cmd:
        raise UsageError("--reference-cmd is the same as --cmd", "name the other program")
    if (args.mutate or 0) > MUTANT_LIMIT:
        raise UsageError(f"--mutate takes at most {MUTANT_LIMIT}", "it counts for each file")
    if args.accept and args.reason is None:
        raise UsageError("--accept needs a reason", "say with --reason why behaviour changed")
    if (args.reason is not None or args.as_shown) and not args.accept:
        flag = "--as-shown" if args.as_shown else "--reason"
        raise UsageError(f"{flag} has no effect without --accept", "add --accept")
    if args.seed is not None and not args.mutate:
        raise UsageError("--seed has no effect without --mutate", "add --mutate N")


def _replay(args: argparse.Namespace) -> str:
    """Rebuild the command line, without the flags that select cases or format the report."""
    words = [program(), "compare", *map(shell_word, args.names)]
    for key in CompareTable._fields:
        value = getattr(args, key)
        for item in value if isinstance(value, list) else [value]:
            if item is True:
                words.append(f"--{key.replace('_', '-')}")
            elif item is not None and item is not False:
                flag, text = _as_typed(key, item)
                # With `=`, a value may start with a dash.
                words.append(f"--{flag}{'=' if text.startswith('-') else ' '}{shell_word(text)}")
    return " ".join(words)


def _as_typed(key: str, item: object) -> tuple[str, str]:
    """The flag and the argument that would give a setting this value."""
    if isinstance(item, Mask):
        return ("named-mask", item.name) if item.name else ("mask", item.pattern or "")
    text = "=".join(item) if isinstance(item, tuple) else str(item)
    return "why" if key == "masks" else key.replace("_", "-"), text
