"""Find the snapshots whose tests still run, but assert nothing against them."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from contextlib import suppress

from golden_hooks.expectations import table
from golden_hooks.expectations.declared_tests import SourceFile
from golden_hooks.expectations.model import UnreadableFile
from golden_hooks.expectations.ownership import StoredName, Suite
from golden_hooks.git.objects import OversizedBlobError
from golden_hooks.git.snapshot import Snapshot
from golden_hooks.guard.succession.unchecked import Unchecked

_MOST_SOURCE_BYTES = 16_000_000


def unasserted_snapshots(files: Snapshot, paths: Iterable[str]) -> Iterator[Unchecked]:
    """Look in the formats that tell their test file. A test that calls a helper is trusted."""
    suites: dict[str, Suite] = {}
    parsed = 0
    for path in filter(table.may_have_reader, paths):
        with suppress(UnreadableFile, OversizedBlobError):
            data = files.read(path) or b""
            if not (source := _source_of(files, path, data)):
                continue
            if source not in suites:
                text = files.read(source) or b""
                if (parsed := parsed + len(text)) > _MOST_SOURCE_BYTES:
                    return
                suites[source] = Suite([SourceFile(source, text)])
            for entry in table.stored_expectations(path, data) or ():
                file_name = StoredName.of_file(path.rpartition("/")[2])
                owner = suites[source].owner(
                    StoredName.of_entry(entry) if entry.name else file_name
                )
                test = owner.test if owner and owner.by_title and not owner.rest else None
                if test and test.state == "runs" and not (test.assertions or test.helpers):
                    yield path, test.label, "unasserted", entry.line


def _source_of(files: Snapshot, path: str, data: bytes) -> str | None:
    """insta names it from the workspace, so it is looked for beside the snapshots' folder too."""
    beside = path.rpartition("/")[0].rpartition("/")[0]
    named = table.test_sources(path, data)
    found = (*named, *(f"{beside}/{name.rpartition('/')[2]}" for name in named))
    return next((source for source in found if files.entry(source)), None)
