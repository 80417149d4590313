"""`hook pre-receive`: judge what a push does to the main lines of a server's repository."""

from __future__ import annotations

import os
import sys
from collections.abc import Iterator

from golden_hooks import engine
from golden_hooks.common.errors import UsageError
from golden_hooks.common.text import counted
from golden_hooks.findings import Finding, Report, combined
from golden_hooks.git.bare import open_bare
from golden_hooks.git.refs import HEADS
from golden_hooks.guard.receive import RefUpdate, ServedLines, stated_updates
from golden_hooks.options import Options


def judge_push(options: Options) -> Report:
    """Judge the ref updates on standard input. No command of the push is run."""
    updates = stated_updates(os.fsdecode(sys.stdin.buffer.read()))
    parts = tuple(part for part in options.only if part != "baselines")
    if not parts:
        raise UsageError("a server does not check baselines", "choose from markers,ledger")
    with open_bare() as repo:
        return combined(_reports(ServedLines(repo), updates, options._replace(only=parts)))


def _reports(lines: ServedLines, updates: list[RefUpdate], options: Options) -> Iterator[Report]:
    guarded = [update for update in updates if lines.includes(update.ref)]
    for old, new, ref in guarded:
        name = ref.removeprefix(HEADS)
        if new is None:
            yield Report((_deletion(name),))
            continue
        change = lines.change(old, new)
        start = change.before.commit[:12] if change.before.commit else "its first commit"
        yield Report(notes=(f"judged {name} from {start} to {new[:12]}",))
        # Once the push is accepted, its commits are a main line's, whose pruned markers count.
        yield engine.verify(change, options._replace(landed=(new,)))
    if free := len(updates) - len(guarded):
        yield Report(notes=(f"not judged: {counted(free, 'ref')} outside the main lines",))


def _deletion(name: str) -> Finding:
    """Deleting a main line and pushing it anew would be a force push that nothing judges."""
    return Finding.of(
        "main-line-deleted",
        "",
        f"the push deletes {name}, which is a main line",
        hint="Have it deleted on the server itself. "
        "Unless it is the default branch, you can also take it out of `main_lines` first.",
    )
