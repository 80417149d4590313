"""Turn the new outputs in a report into a patch for `git apply`, and say how to take it."""

from __future__ import annotations

import os
from itertools import groupby

from golden_hooks.baselines.leaks import refuse_credentials
from golden_hooks.baselines.new_outputs import left_out
from golden_hooks.baselines.targets import unit_of
from golden_hooks.common import environment, layout
from golden_hooks.common.errors import GoldenHooksError, UsageError
from golden_hooks.common.files import read_if_present
from golden_hooks.common.text import counted, shell_word
from golden_hooks.findings import Report
from golden_hooks.git.scratch import patch_for
from golden_hooks.git.snapshot import Snapshot
from golden_hooks.report.views.decoding import decoded
from golden_hooks.secrets.redaction import Redactor


def with_patch(
    report: Report, snapshot: Snapshot, name: str, redactor: Redactor | None = None
) -> tuple[Report, bytes]:
    """Return the report with notes on the patch called `name`, and the patch, which may be empty.

    A baseline with a secret is left out whole, because redacted output would never match.
    """
    files: dict[str, bytes | None] = {}
    notes = list(report.notes)
    for folder, group in groupby(report.outputs, key=lambda output: unit_of(output[0])):
        own = dict(group)
        stored = {path: snapshot.read(path) for path, _ in snapshot.starting_with(f"{folder}/")}
        try:
            refuse_credentials(_texts(own), _texts(stored), redactor, likely=True)
            files |= own
        except GoldenHooksError as error:
            notes.append(left_out(folder.rpartition("/")[2], error))
    if files:
        count = counted(len(set(map(unit_of, files))), "baseline")
        notes.append(
            f"{name} holds the new output of {count}, and approves nothing; to take it, run at the "
            f"top of your clone: git apply --index --whitespace=nowarn {shell_word(name)} && "
            f"{environment.program()} review"
        )
    patch = patch_for(snapshot, files) if files else b""
    return report._replace(notes=tuple(notes), outputs=()), patch


def remove_old_patch(path: str) -> None:
    """Remove an earlier run's patch, so that it cannot be taken for this run's."""
    if os.path.isfile(path):
        start = read_if_present(path, 4096) or b""
        first = start.partition(b"\n")[0]
        if start and not (first.startswith(b"diff --git ") and layout.GOLDEN.encode() in first):
            raise UsageError(f"{path} exists, and is no patch of baselines", "name another file")
        os.unlink(path)


def _texts(files: dict[str, bytes | None]) -> dict[str, bytes]:
    """Each file, followed by what a report would unpack from it."""
    return {
        path: b"\n".join(dict.fromkeys((data, decoded(data)[0])))
        for path, data in files.items()
        if data
    }
