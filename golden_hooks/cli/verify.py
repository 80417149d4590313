"""Judge a change: are baselines intact and reproduced, rewrites declared, ledgers only appended?

Without --staged, --base or --from, the work tree is compared with HEAD.
"""

from __future__ import annotations

import argparse
import os

from golden_hooks import engine
from golden_hooks.cli import arguments
from golden_hooks.cli.output import add_format, deliver
from golden_hooks.findings import Report
from golden_hooks.git.change import Change, open_for_judging, select_change
from golden_hooks.options import PARTS, Options, parse_parts

EXAMPLE = """\
golden-hooks verify --staged
golden-hooks verify --base origin/main --all --format json"""


def configure(parser: arguments.Parser) -> None:
    arguments.add_revisions(parser)
    add_options(parser)
    parser.add_argument(
        "--patch", metavar="FILE", help="write the new output of baselines there, for git apply"
    )


def add_options(parser: arguments.Parser) -> None:
    parser.add_argument(
        "--all", action="store_true", help="check every baseline and ledger, reached or not"
    )
    parser.add_argument(
        "--only",
        type=parse_parts,
        action="extend",
        metavar="PARTS",
        help=f"check only these of {','.join(PARTS)}",
    )
    arguments.add_guard(parser)
    arguments.add_allow_outside(parser)
    arguments.add_jobs(parser)
    arguments.add_shard(parser)
    add_format(parser)


def chosen_options(args: argparse.Namespace) -> Options:
    return Options(
        everything=args.all,
        only=tuple(args.only or PARTS),
        guard=tuple(args.guard),
        jobs=args.jobs,
        shard=args.shard,
        allow_outside=args.allow_outside,
        shows_additions=args.format in ("markdown", "html"),
    )


def _verify_with_patch(change: Change, options: Options, path: str) -> Report:
    from golden_hooks.common.files import write_atomically
    from golden_hooks.report.patch import remove_old_patch, with_patch  # Slow to import.

    remove_old_patch(path)
    report = engine.verify(change, options._replace(keeps_outputs=True))
    report, patch = with_patch(report, change.after, os.path.basename(path))
    if patch:
        write_atomically(path, patch)
    return report


def run(args: argparse.Namespace) -> int:
    def judge() -> Report:
        is_range = args.base is not None or args.replaced is not None
        with open_for_judging(is_range=is_range) as repo:
            change = select_change(repo, **arguments.revisions(args))
            if args.patch is None:
                return engine.verify(change, chosen_options(args))
            return _verify_with_patch(change, chosen_options(args), args.patch)

    return deliver(args, judge)
