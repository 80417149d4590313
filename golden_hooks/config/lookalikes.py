"""Tell snapshots from other files that have their names, such as `payment.received.ts`."""

from __future__ import annotations

import re
from collections.abc import Callable

from golden_hooks.config import names
from golden_hooks.git.snapshot import Snapshot

_SNAPSHOT_FOLDERS = frozenset({"snapshot", "snapshots", "approvals", "approved_files"})
_TEST_WORDS = frozenset({"test", "tests", "spec", "specs"})
_OTHER_SNAP = re.compile(
    r"(?:_(?:amd64|arm64|armhf|i386|ppc64el|riscv64|s390x)|(?:^|/)[\da-f-]{16,})\.snap\Z"
)
# The tools put their word last before the suffix. `order.approved.test.ts` is a test's source.
_WORD_IN_THE_MIDDLE = re.compile(r"\.(?:approved|verified|received)\.[^/]*\.[^/]*\Z")
_RECEIVED = re.compile(r"(?s)(.*/|)([^/]*)\.received(\.[^/]*|/.*)")
_ACCEPTED = re.compile(r"[^/]*\.(?:approved|verified)[./]")


def is_among_tests(path: str) -> bool:
    """Whether a file with a snapshot's name stands with tests, or is named after one."""
    if is_other_snap(path) or (names.is_code(path) and _WORD_IN_THE_MIDDLE.search(path)):
        return False
    folder, _, name = path.rpartition("/")
    in_own_folder = any(part.strip("_.").lower() in _SNAPSHOT_FOLDERS for part in folder.split("/"))
    return in_own_folder or names.test_root(folder) is not None or _names_a_test(name)


def is_other_snap(path: str) -> bool:
    """Whether a `.snap` file is a Snapcraft package, or a database's numbered dump."""
    return _OTHER_SNAP.search(path) is not None


def is_lookalike_of_pending(path: str, files: Snapshot, is_guarded: Callable[[str], bool]) -> bool:
    """Whether a path has `.received` in it, though ApprovalTests or Verify did not write it.

    Their output is named after a test, is a text file among tests, or stands beside their
    snapshots. Source code must also stand among tests, beside a snapshot of the same test class.
    """
    if not (found := _RECEIVED.fullmatch(path)):
        return False
    folder, test, rest = found.groups()
    if names.is_code(path) and not is_among_tests(path):
        return True
    if _names_a_test(test) or (rest == ".txt" and names.test_root(folder[:-1])):
        return False
    start = f"{folder}{names.stem(test)}." if names.is_code(path) else folder
    beside = (name for name, _ in files.starting_with(start) if _ACCEPTED.match(name, len(folder)))
    return not any(map(is_guarded, beside))


def _names_a_test(name: str) -> bool:
    return not _TEST_WORDS.isdisjoint(names.words(name))
