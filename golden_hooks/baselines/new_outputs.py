"""Work out the files that an update would write, from a snapshot, for `verify --patch`."""

from __future__ import annotations

import contextlib
import posixpath
from collections.abc import Iterator, Sequence
from functools import partial

from golden_hooks.baselines.check import precedents, replacement
from golden_hooks.baselines.format.family import Family, member_settings, membership
from golden_hooks.baselines.format.meta import Meta
from golden_hooks.baselines.format.names import member_name
from golden_hooks.baselines.format.store import results_among, stored_files
from golden_hooks.baselines.judge import Judgement
from golden_hooks.baselines.reach import TrackedBaseline
from golden_hooks.common import layout
from golden_hooks.common.errors import GoldenHooksError, UsageError
from golden_hooks.findings import Report
from golden_hooks.git import lfs
from golden_hooks.git.snapshot import Snapshot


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
        held = (snapshot.content(baseline.files[file]) for file in files if file in baseline.files)
        if any(map(lfs.is_pointer, held)):
            raise GoldenHooksError("git apply cannot change a file that is in LFS")
    except GoldenHooksError as error:
        return Report(notes=(left_out(baseline.name, error),))
    return Report(outputs=tuple((baseline.path(file), data) for file, data in files.items()))


def left_out(name: str, error: GoldenHooksError) -> str:
    # Only up to the colon, after which a cause may quote the command's stderr.
    return f"the patch leaves out {name}, because {error.cause.partition(': ')[0]}"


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
        # `check --update` explains a path that cannot be quoted.
        with contextlib.suppress(UsageError):
            settings = member_settings(family.settings, path)
            yield TrackedBaseline(folder, home, name, {}, peers), settings
