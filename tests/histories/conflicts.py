"""Resolve what git could not merge, as a person who runs the tests again would."""

import re
import tempfile
from collections import defaultdict
from pathlib import Path

from tests.histories import model
from tests.histories.clone import MARKERS

_REGION = re.compile(r"^<{7,} .*?\n(.*?)^={7,}\n(.*?)^>{7,} .*?\n", re.MULTILINE | re.DOTALL)


def unmerged(clone):
    """The blob ids of each unmerged path, by stage."""
    stages = defaultdict(dict)
    for row in clone.git("ls-files", "--unmerged").splitlines():
        _, blob, stage, path = row.split()
        stages[path][int(stage)] = blob
    return stages


def leaves_out(clone, stages, line):
    """Whether all conflicts are between lines, and this line is in none of them."""
    if line is None or any(len(blobs) < 3 for blobs in stages.values()):
        return False
    texts = ((clone.path / path).read_text() for path in stages)
    return not any(line in region[0] for text in texts for region in _REGION.finditer(text))


def resolve(clone, editor, stages):
    """Stage a resolution of every unmerged path."""
    kept = set()
    for path, blobs in stages.items():
        file = clone.path / path
        if path.startswith(MARKERS):
            _resolve_marker(clone, path, blobs)
        elif not model.is_guarded(path) or not file.exists():
            continue
        elif 2 in blobs and 3 in blobs:
            texts = [
                clone.output("cat-file", "blob", blobs[n]).decode() if n in blobs else ""
                for n in (1, 2, 3)
            ]
            sides = [model.parse({path: text}) for text in texts]
            file.write_text(model.render(_merged(clone, editor, *sides)).get(path, ""))
        else:
            # One side deleted the file, or each gave it another name.
            editor.contest({name.family for name in model.parse({path: file.read_text()})})
            if model.stem(path) in kept or editor.random.random() < 0.3:
                file.unlink()
            else:
                kept.add(model.stem(path))
                file.write_text(_REGION.sub(r"\1", file.read_text()))
    clone.stage(clone.values())


def _resolve_marker(clone, path, blobs):
    """Pruned on one side and reformatted on the other; git may take that for a rename."""
    for side in ("HEAD", "MERGE_HEAD", "REBASE_HEAD", "CHERRY_PICK_HEAD"):
        if blobs.keys() not in ({1, 2}, {1, 3}) and clone.succeeds("checkout", side, "--", path):
            return
    (clone.path / path).unlink(missing_ok=True)


def _merged(clone, editor, base, ours, theirs):
    values = {}
    for family in sorted({name.family for name in (*ours, *theirs)}):
        old, left, right = (model.members(side, family) for side in (base, ours, theirs))
        if old in (left, right) or left == right:
            values |= right if left == old else left
        elif left.keys() == right.keys():
            for name in left:
                texts = (left[name], old.get(name, ""), right[name])
                values[name] = _merged_text(clone, editor, *texts)
        else:
            # One side renamed the test or changed its assertions, so only one version can stay.
            editor.contest({family})
            values |= editor.random.choice((left, right))
    return values


def _merged_text(clone, editor, *texts):
    def choose(region):
        ours, theirs = region.groups()
        return editor.random.choice((ours, theirs, ours + theirs, f"{editor.fresh()}\n"))

    if texts[1] in (texts[0], texts[2]):
        return texts[2] if texts[0] == texts[1] else texts[0]
    with tempfile.TemporaryDirectory() as folder:
        files = [Path(folder, name) for name in ("ours", "base", "theirs")]
        for file, text in zip(files, texts, strict=True):
            file.write_text(text)
        merged = clone.attempt("merge-file", "--stdout", *files).stdout.decode()
    return _REGION.sub(choose, merged) or f"{editor.fresh()}\n"
