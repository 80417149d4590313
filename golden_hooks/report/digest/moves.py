"""Find the moved lines that say more than a new order does."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby, pairwise

from golden_hooks.common.text import counted, decode
from golden_hooks.diff.alignment import content, has_letters
from golden_hooks.diff.delta import Delta
from golden_hooks.diff.edits import EditSite, narrowed, split_text
from golden_hooks.report.digest.exceptions import Placed, mostly_kept
from golden_hooks.report.digest.remainder import is_arrival, quoted


def with_odd_moves(files: Sequence[tuple[Delta, Sequence[EditSite]]]) -> Iterator[Placed]:
    """Every site of the files. A moved line that is an exception is a site with an `oddity`."""
    arrived = [
        [row for site in own if is_arrival(site) for row in range(*site.place[2:])]
        for _, own in files
    ]
    deltas = [delta for delta, _ in files]
    moved = {(at, deltas[at].new_lines[row]) for at, rows in enumerate(arrived) for row in rows}
    kept = mostly_kept(moved, deltas)
    for at, ((delta, own), rows) in enumerate(zip(files, arrived, strict=True)):
        odd = _moved_alone(delta, rows, kept) | _under_other_parents(delta, own) if rows else {}
        for site in own:
            if odd and is_arrival(site):
                yield from ((at, part) for part in _split(site, odd))
            else:
                yield at, site


def _split(site: EditSite, odd: Mapping[int, str]) -> Iterator[EditSite]:
    lines, start = split_text(site.edit[1]), 0
    for oddity, run in groupby(odd.get(row, "") for row in range(*site.place[2:])):
        end = start + len(list(run))
        yield narrowed(site, lines, start, end)._replace(oddity=oddity)
        start = end


def _moved_alone(delta: Delta, rows: Sequence[int], kept: Mapping[bytes, int]) -> dict[int, str]:
    """The lines that stay in most files, and here did not just follow the line above them."""
    new = delta.new_lines
    if not (rows := [row for row in rows if new[row] in kept]):
        return {}
    neighbours = set(pairwise(map(content, [b"", *delta.old_lines])))
    return {
        row: f"the same line stays in {counted(kept[new[row]], 'other file')}"
        for row in rows
        if (content(new[row - 1]) if row else b"", content(new[row])) not in neighbours
    }


def _under_other_parents(delta: Delta, sites: Sequence[EditSite]) -> dict[int, str]:
    """The new lines that went from one parent to another, and those two parents."""
    old, new = (list(map(content, lines)) for lines in (delta.old_lines, delta.new_lines))
    for site in sites:
        if site.columns:
            old[site.place.old_start] = new[site.place.new_start]
    before, after = _with_parents(delta.old_lines, old), _with_parents(delta.new_lines, new)
    was, now = Counter(before), Counter(after)
    # A parent that came or went is an edit of its own, and the moves only follow from it.
    lasting = {b"", *set(old).intersection(new)}
    left = {
        line: parent
        for (line, parent), count in was.items()
        if count > now.get((line, parent), 0) and parent in lasting and has_letters(line)
    }
    found: dict[int, str] = {}
    of_parents: dict[bytes, str] = {}
    moved = {row for site in sites if is_arrival(site) for row in range(*site.place[2:])}
    for row, (line, parent) in enumerate(after if left else ()):
        if line in left and parent in lasting and now[line, parent] > was[line, parent]:
            said = f"went from {_under(left[line])} to {_under(parent)}"
            if row in moved:
                found[row] = f"it {said}"
            else:
                of_parents[parent] = of_parents[left[line]] = f"{quoted(decode(line))} {said}"
    return {
        row: of_parents[new[row]] for row in moved if new[row] and new[row] in of_parents
    } | found


def _under(parent: bytes) -> str:
    return f"under {quoted(decode(parent))}" if parent else "the top level"


def _with_parents(lines: Sequence[bytes], contents: Sequence[bytes]) -> list[tuple[bytes, bytes]]:
    """The content of each line, and that of the nearest less indented line above it."""
    found: list[tuple[bytes, bytes]] = []
    open_blocks = [(-1, b"")]
    for line, text in zip(lines, contents, strict=True):
        if not text:
            found.append((text, text))
            continue
        depth = len(line) - len(line.lstrip())
        while open_blocks[-1][0] >= depth:
            open_blocks.pop()
        found.append((text, open_blocks[-1][1]))
        open_blocks.append((depth, text))
    return found
