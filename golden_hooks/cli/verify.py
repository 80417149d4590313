"""Pass or refuse a change, as the hook and CI do: each rewritten snapshot needs an approval.

Without --staged, --base or --from, the work tree is compared with HEAD.
"""

from __future__ import annotations

import argparse
import os
from typing import TYPE_CHECKING

from golden_hooks import engine
from golden_hooks.cli import arguments
from golden_hooks.cli.output import add_format, deliver
from golden_hooks.findings import Report
from golden_hooks.git.change import Change, open_for_judging, select_change
from golden_hooks.options import PARTS, Options, parse_parts
from golden_hooks.report.verdict import Verdict

if TYPE_CHECKING:
    from golden_hooks.report.offer import Offer

EXAMPLE = """\
golden-hooks verify --staged
golden-hooks verify --base origin/main --format json"""


def configure(parser: arguments.Parser) -> None:
    arguments.add_revisions(parser)
    add_options(parser).add_argument(
        "--patch", metavar="FILE", help="write the new output of baselines there, for git apply"
    )


def add_options(parser: arguments.Parser) -> arguments.Section:
    """Add the options that the hooks share. Returns the section that snapshots do not need."""
    arguments.add_guard(parser)
    add_format(parser)
    section = parser.add_argument_group(
        "only if you pin commands or record evidence",
        "Baselines must also be intact and reproduced, and ledgers only appended to.",
    )
    section.add_argument(
        "--all", action="store_true", help="check every baseline and ledger, reached or not"
    )
    section.add_argument(
        "--only",
        type=parse_parts,
        action="extend",
        metavar="PARTS",
        help=f"check only these of {','.join(PARTS)}",
    )
    arguments.add_allow_outside(section)
    arguments.add_jobs(section)
    arguments.add_shard(section)
    return section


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
    def judge() -> Verdict:
        is_range = args.base is not None or args.replaced is not None
        with open_for_judging(is_range=is_range) as repo:
            change = select_change(repo, **arguments.revisions(args))
            report = _report(change, args)
            return Verdict(report, offer=_offer(change, report, args) if is_range else None)

    return deliver(args, judge)


def _report(change: Change, args: argparse.Namespace) -> Report:
    if args.patch is None:
        return engine.verify(change, chosen_options(args))
    return _verify_with_patch(change, chosen_options(args), args.patch)


def _offer(change: Change, report: Report, args: argparse.Namespace) -> Offer | None:
    """The way to approve that needs no tool, if the report's reader may have none."""
    is_for_reviewers = args.base is not None and args.format in ("markdown", "html")
    is_merge_request = "CI_MERGE_REQUEST_SOURCE_BRANCH_NAME" in os.environ
    if not ((is_for_reviewers or is_merge_request) and any(f.remedy for f in report.findings)):
        return None
    from golden_hooks.report.editor import gitlab_editor
    from golden_hooks.report.offer import offer_for
    from golden_hooks.secrets.redaction import Redactor
    from golden_hooks.setup.source import installed_source

    return offer_for(
        change,
        report,
        chosen_options(args),
        editor=gitlab_editor(),
        source=installed_source(),
        redactor=Redactor(),
        has_page=args.format == "html",
    )
