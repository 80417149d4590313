"""Resolve what git could not merge, as a person who runs the tests again would."""

import re
import tempfile
from collections import Counter
from pathlib import Path

from tests.histories import model
from tests.histories.clone import MARKERS

_REGION = re.compile(r"^<{7,} .*?\n(.*?)^={7,}\n(.*?)^>{7,} .*?\n", re.MULTILINE | re.DOTALL)


def leaves_out(clone, text):
    """Whether all conflicts are between lines, and this text's last line is in none of them."""
    unmerged = clone.unmerged()
    if text is None or any(None in texts for texts in unmerged.values()):
        return False
    files = ((clone.path / path).read_text() for path in unmerged)
    line = text.rpartition("\n")[2]
    return not any(line in region[0] for file in files for region in _REGION.finditer(file))


def resolve(clone, editor, unmerged):
    """Stage a resolution of every unmerged path. Returns the families that took a decision."""
    kept, decided = set(), set()
    other = clone.operation().replace("REVERT_HEAD", "REVERT_HEAD^")
    fates = model.abandoned(clone.files_at(other)) | model.abandoned(clone.files_at("HEAD"))
    for path, texts in unmerged.items():
        file = clone.path / path
        if path.startswith(MARKERS):
            _resolve_marker(clone, path, texts)
        elif not model.is_guarded(path) or not file.exists():
            continue
        elif None not in texts[1:]:
            sides = [{} if text is None else model.parse({path: text}) for text in texts]
            merged = _merged(clone, editor, decided, *sides)
            file.write_text(model.render(merged, fates).get(path, ""))
        else:
            # One side deleted the file, or each gave it another name.
            families = {name.family for name in model.parse({path: file.read_text()})}
            editor.contest(families)
            decided |= families
            if model.stem(path) in kept or editor.random.random() < 0.3:
                file.unlink()
            else:
                kept.add(model.stem(path))
                file.write_text(_REGION.sub(r"\1", file.read_text()))
    return decided | _stage_with_tests(clone, editor, unmerged, fates)


def _stage_with_tests(clone, editor, unmerged, fates):
    """Give each value a test, unless a side abandoned it. Returns the families in doubt."""
    fates = {name: fate for name, fate in clone.abandoned().items() if name in fates}
    values = {name: value for name, value in clone.stored().items() if name not in fates}
    clone.stage(values, fates)
    # Where both sides retitled a test and left its snapshot, only their sources conflict.
    tests = Counter(name.family for name in values if name.number < 2)
    doubled = {it.family for it in values if tests[it.family] > 1 and it.source in unmerged}
    editor.contest(doubled)
    return doubled


def _resolve_marker(clone, path, texts):
    """Pruned on one side and reformatted on the other; git may take that for a rename."""
    is_pruned = texts[0] is not None and texts.count(None) == 1
    for side in ("HEAD", "MERGE_HEAD", "REBASE_HEAD", "CHERRY_PICK_HEAD"):
        if not is_pruned and clone.succeeds("checkout", side, "--", path):
            return
    (clone.path / path).unlink(missing_ok=True)


def _merged(clone, editor, decided, base, ours, theirs):
    def choose(region):
        left, right = region.groups()
        return editor.random.choice((left, right, left + right, f"{editor.fresh()}\n"))

    values = {}
    for family in sorted({name.family for name in (*ours, *theirs)}):
        old, left, right = (model.members(side, family) for side in (base, ours, theirs))
        if old in (left, right) or left == right:
            values |= right if left == old else left
        elif left.keys() == right.keys():
            for name in left:
                text = _merged_text(clone, left[name], old.get(name, ""), right[name])
                if not text or _REGION.search(text) or left.keys() != old.keys():
                    decided.add(family)
                values[name] = _REGION.sub(choose, text) or f"{editor.fresh()}\n"
        else:
            # One side renamed the test or changed its assertions, so only one version can stay.
            editor.contest({family})
            decided.add(family)
            values |= editor.random.choice((left, right))
    return values


def _merged_text(clone, *texts):
    """The merge of ours, the ancestor's and theirs, with any conflict markers."""
    if texts[1] in (texts[0], texts[2]):
        return texts[2] if texts[0] == texts[1] else texts[0]
    with tempfile.TemporaryDirectory() as folder:
        files = [Path(folder, name) for name in ("ours", "base", "theirs")]
        for file, text in zip(files, texts, strict=True):
            file.write_text(text)
        return clone.attempt("merge-file", "--stdout", *files).stdout.decode()
