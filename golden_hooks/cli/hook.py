"""What the git hooks run: `verify`, on the change that the stage is about.

`hook agent` is what a coding agent's hooks run: it answers one event on standard input.
"""

from __future__ import annotations

import argparse
import os
import sys
from collections.abc import Iterator
from functools import partial

from golden_hooks import engine
from golden_hooks.cli import arguments, verify
from golden_hooks.cli.output import deliver
from golden_hooks.common.environment import inside_git_commit
from golden_hooks.config import config_or_default
from golden_hooks.findings import Report, combined
from golden_hooks.git.change import range_change, staged_change, work_tree_change
from golden_hooks.git.repository import Repository
from golden_hooks.guard.scope import Guard
from golden_hooks.options import Options

EXAMPLE = """\
golden-hooks hook pre-commit
golden-hooks hook commit-msg .git/COMMIT_EDITMSG
golden-hooks hook pre-receive
golden-hooks hook agent --host claude"""


def configure(parser: arguments.Parser) -> None:
    parser.add_argument("stage", choices=(*_STAGES, "pre-receive", "agent"))
    parser.add_argument("given", nargs="*", metavar="ARGUMENT", help="what git passes to the hook")
    parser.add_argument(
        "--host", metavar="NAME", help="for `agent`: claude, codex, gemini, cursor or copilot"
    )
    verify.add_options(parser)


def run(args: argparse.Namespace) -> int:
    if args.stage == "agent":
        from golden_hooks.hosts.agents.hook import serve

        return serve([f"--host={args.host}"])

    def judge() -> Report:
        if args.stage == "pre-receive":
            from golden_hooks.cli.pre_receive import judge_push

            return judge_push(verify.chosen_options(args))
        with Repository.discover() as repo:
            return combined(_STAGES[args.stage](repo, verify.chosen_options(args), args.given))

    return deliver(args, judge)


def _pre_commit(repo: Repository, options: Options, _given: list[str]) -> Iterator[Report]:
    base, head = os.environ.get("PRE_COMMIT_FROM_REF"), os.environ.get("PRE_COMMIT_TO_REF")
    if base and head:
        yield engine.verify(range_change(repo, base, head), options)
    elif inside_git_commit():
        yield engine.verify(staged_change(repo), options)
    else:
        # `pre-commit run --all-files`, often in CI: with nothing staged, judge the work tree.
        change = staged_change(repo)
        change = change if change.paths else work_tree_change(repo)
        yield engine.verify(change, options._replace(everything=True))


def _commit_msg(repo: Repository, options: Options, given: list[str]) -> Iterator[Report]:
    from golden_hooks.git.message import FILE, read_message

    change = staged_change(repo)
    # pre-commit does not pass the message file if its config has a top-level `files:` filter.
    path = given[0] if given else repo.git_path("MERGE_MSG" if _merging(repo) else FILE)
    message = read_message(path)
    # If trailers are allowed, one may approve a rewritten journal. The pre-commit stage cannot see
    # the message, so it leaves the ledger to this stage.
    parts = ("markers", "ledger") if Guard(change).trailers else ("markers",)
    yield engine.verify(change, options._replace(only=parts, message=message))


def _merging(repo: Repository) -> bool:
    """Whether `git merge` is making the commit, not a later `git commit`.

    Each writes its own message file, so the newer of the two files tells.
    """
    files = map(repo.git_path, ("MERGE_MSG", "COMMIT_EDITMSG"))
    merge, commit = (os.stat(file).st_mtime_ns if os.path.exists(file) else 0 for file in files)
    return merge > commit


def _pre_push(repo: Repository, options: Options, given: list[str]) -> Iterator[Report]:
    from golden_hooks.git.branches.push import pushed_changes, runner_push, stated_pushes

    pushes = [runner_push(repo)] if "PRE_COMMIT" in os.environ else stated_pushes(sys.stdin.read())
    remote = os.environ.get("PRE_COMMIT_REMOTE_NAME") or next(iter(given), "origin")
    for change in pushed_changes(repo, remote, pushes, partial(config_or_default, repo)):
        yield engine.verify(change, options)


_STAGES = {"pre-commit": _pre_commit, "commit-msg": _commit_msg, "pre-push": _pre_push}
