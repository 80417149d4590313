"""What git itself makes of merging one file."""

from __future__ import annotations

import os

from golden_hooks.git.snapshot import Entry, Snapshot


def is_clean_merge(
    snapshot: Snapshot, result: Entry, base: Entry, ours: Entry, theirs: Entry
) -> bool:
    """Whether `result` is what merging `ours` and `theirs` gives with no conflict."""
    if result.mode != (theirs.mode if ours.mode == base.mode else ours.mode):
        return False
    folder = snapshot.repo.scratch_folder()
    files = [os.path.join(folder, name) for name in ("ours", "base", "theirs")]
    for file, entry in zip(files, (ours, base, theirs), strict=True):
        with open(file, "wb") as stream:
            stream.write(snapshot.content(entry))
    wanted = snapshot.content(result)
    # `git merge` aligns by histogram; merge-file can too, from git 2.44 on.
    for flags in ((), ("--diff-algorithm=histogram",)):
        merged = snapshot.repo.attempt("merge-file", "--stdout", *flags, *files)
        if merged.returncode == 0 and merged.stdout == wanted:
            return True
    return False
