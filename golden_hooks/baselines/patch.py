"""`verify --patch`: hand the output of this machine to another, as a patch for `git apply`."""

from __future__ import annotations

import contextlib
import os
import posixpath
from collections.abc import Callable, Iterator, Sequence
from functools import partial

from golden_hooks.baselines.check import precedents, replacement
from golden_hooks.baselines.format.family import Family, member_settings, membership
from golden_hooks.baselines.format.meta import Meta
from golden_hooks.baselines.format.names import member_name
from golden_hooks.baselines.format.store import results_among, stored_files
from golden_hooks.baselines.judge import Judgement
from golden_hooks.baselines.leaks import refuse_credentials
from golden_hooks.baselines.reach import TrackedBaseline
from golden_hooks.common import environment, layout
from golden_hooks.common.errors import GoldenHooksError, UsageError
from golden_hooks.common.files import read_if_present, write_atomically
from golden_hooks.common.text import counted, shell_word
from golden_hooks.findings import Report
from golden_hooks.git import lfs
from golden_hooks.git.change import Change
from golden_hooks.git.scratch import patch_for
from golden_hooks.git.snapshot import Snapshot
from golden_hooks.options import Options


def new_outputs(snapshot: Snapshot, baseline: TrackedBaseline, verdict: Judgement) -> Report:
    """A report with the files that `check --update` would write, or a note on why it would not."""

    def read(file: str) -> bytes | None:
        return baseline.read(snapshot, file)

    try:
        if verdict.violations or verdict.fault:
            raise GoldenHooksError("an invariant does not hold")
        olds: Sequence[Meta] = baseline.peers or [verdict.meta]
        if verdict.is_first and not baseline.peers:
            olds = precedents(results_among(verdict.meta, baseline.files, read), verdict.meta)
        stored = {file: read(file) for file in baseline.files}
        files = stored_files(*replacement(verdict, olds, force=False), baseline.files)
        if baseline.files and verdict.meta.variant:
            del files[layout.META]  # So that the patches of several machines apply together.
        files = {file: data for file, data in files.items() if data != stored.get(file)}
        refuse_credentials(
            {file: data for file, data in files.items() if data}, stored, likely=True
        )
        held = (snapshot.content(baseline.files[file]) for file in files if file in baseline.files)
        if any(map(lfs.is_pointer, held)):
            raise GoldenHooksError("git apply cannot change a file that is in LFS")
    except GoldenHooksError as error:
        # Only up to the colon, after which a cause may quote the command's stderr.
        cause = error.cause.partition(": ")[0]
        return Report(notes=(f"the patch leaves out {baseline.name}, because {cause}",))
    return Report(outputs=tuple((baseline.path(file), data) for file, data in files.items()))


def new_members(
    snapshot: Snapshot,
    tracked: Sequence[TrackedBaseline],
    home: str,
    family: Family,
    paths: Sequence[str],
) -> Iterator[tuple[TrackedBaseline, Meta]]:
    """Yield a member without output for each input, which is given from the repository's top."""
    neighbours = {baseline.name: baseline for baseline in tracked if baseline.home == home}
    taken = {name.lower() for name in neighbours}
    peers = [
        result._replace(oracle=None)
        for name, meta in (family.members.items() if paths else ())
        for result in results_among(
            meta, neighbours[name].files, partial(neighbours[name].read, snapshot)
        )
    ]
    for path in (posixpath.relpath(f"/{path}", f"/{home}") for path in paths):
        name = member_name(family.name, membership(family.settings).each, path, taken)
        taken.add(name.lower())
        folder = layout.join(home, layout.GOLDEN, name)
        with contextlib.suppress(
            UsageError
        ):  # `check --update` explains a path that it cannot quote.
            yield (
                TrackedBaseline(folder, home, name, {}, peers),
                member_settings(family.settings, path),
            )


def verify_with_patch(
    verify: Callable[[Change, Options], Report],
    change: Change,
    options: Options,
    path: str,
    where: str = "",
) -> Report:
    """Judge a change, write the patch if there is new output, and note how to take it.

    `where` says where a reader of the report finds the file, such as " in the job's artifacts".
    """
    if os.path.isfile(path):  # An earlier run's patch must not be taken for this one's.
        if not _is_patch(path):
            raise UsageError(f"{path} exists, and is no patch of baselines", "name another file")
        os.unlink(path)
    report = verify(change, options._replace(keeps_outputs=True))
    if not report.outputs:
        return report
    write_atomically(path, patch_for(change.after, dict(report.outputs)))
    files = filter(None, (layout.baseline_file(file) for file, _ in report.outputs))
    count = counted(len({file.folder for file in files}), "baseline")
    name = os.path.basename(path)
    note = (
        f"{name}{where} holds the new output of {count}, and approves nothing; to take it, run "
        f"at the top of your clone: git apply --index --whitespace=nowarn {shell_word(name)} && "
        f"{environment.program()} review"
    )
    return report._replace(notes=(*report.notes, note))


def _is_patch(path: str) -> bool:
    start = (read_if_present(path, 4096) or b"").partition(b"\n")[0]
    return not os.path.getsize(path) or (
        start.startswith(b"diff --git ") and f"{layout.GOLDEN}/".encode() in start
    )
