"""Add and remove YAML nodes that are marked by a comment.

The text is edited line by line. The parser only finds the position and checks the result.
"""

from __future__ import annotations

import json
import re
import textwrap
from collections.abc import Sequence
from itertools import zip_longest
from typing import Any

from golden_hooks.common.errors import ConfigError
from golden_hooks.setup.edits.documents import parse_document, readable_document
from golden_hooks.setup.edits.lines import ADDED, split_lines

ADDED_PARENT = "# added for golden-hooks"
"""Marks a key that was added as a parent of ours. It stays if the user has put more under it."""
_WAS_EMPTY = re.compile(r"( +)# was (\[ *\]|\{ *\}) before golden-hooks")
_LISTED = re.compile(r" +# (\S+) was listed by golden-hooks init")

Keys = Sequence[str | int]


def scalar(text: str) -> str:
    """A string as YAML, quoted only if it has to be."""
    plain = re.fullmatch(r"[A-Za-z/]([\w./@+ -]|:(?=\S))*\w", text)
    is_keyword = text.lower() in ("true", "false", "null", "yes", "no", "on", "off")
    return text if plain and not is_keyword else json.dumps(text)


def with_child(text: str, keys: Keys, child: str) -> str | None:
    """Append an item or key to the collection at the path `keys`, creating missing parents.

    The caller marks `child`. None if there is no safe place, as in a flow list or an alias.
    """
    lines = split_lines(text)
    try:
        node: Any = parse_document(text, ".yml", strict=True)
        expected, row, missing = _as_data(node), None, list(keys)
        while missing and node and (isinstance(missing[0], int) or missing[0] in node):
            key = missing.pop(0)
            row, node = (node.lc.item if isinstance(key, int) else node.lc.key)(key)[0], node[key]
        _add(expected, keys, _as_data(parse_document(_nested(["x"], child), ".yml"))["x"])
        _splice(lines, row, node, _nested(missing, child))
        result = "".join(lines)
        return result if _as_data(parse_document(result, ".yml", strict=True)) == expected else None
    except (ConfigError, AttributeError, LookupError, TypeError, ValueError, RecursionError):
        return None  # A node has an unexpected type.


def with_word(text: str, keys: Keys, word: str) -> str | None:
    """Append a plain word to a list. Unlike `with_child`, this handles a one-line flow list."""
    if result := with_child(text, keys, f"- {word} {ADDED}\n"):
        return result
    flow = rf"(?m)^( *{keys[-1]}: +\[[^][#\n]*[^][#\s,])( *\])"
    result, count = re.subn(flow, rf"\1, {word}\2 # {word} was listed by golden-hooks init", text)
    return result if count == 1 and readable_document(result, ".yml") else None


def without_added_nodes(text: str) -> str:
    """Undo every `with_child` and `with_word`."""
    lines = split_lines(text)
    # Go backwards, so that a parent is examined after its children are removed.
    for row in reversed(range(len(lines))):
        line = lines[row].rstrip() if row < len(lines) else ""
        if line.endswith(ADDED):
            remove_node(lines, row)
        elif line.endswith(ADDED_PARENT):
            if _end(lines, row) > row + 1 or not re.search(r":(?: (?:''|\"\"))? +#", line):
                lines[row] = re.sub(rf" +{ADDED_PARENT}", "", lines[row])
            else:
                remove_node(lines, _item_of_hooks(lines, row))
        elif note := _LISTED.search(line):
            lines[row] = lines[row].replace(note[0], "").replace(f", {note[1]}", "", 1)
        elif _WAS_EMPTY.search(line):
            restored = r"\1\2" if _end(lines, row) == row + 1 else ""
            lines[row] = _WAS_EMPTY.sub(restored, lines[row])
    return "".join(lines)


def remove_node(lines: list[str], row: int) -> None:
    """Delete the key or item that starts on this row, and the blank line above a top-level key."""
    spaced = row > 0 and lines[row][0] not in " -" and not lines[row - 1].strip()
    del lines[row - spaced : _end(lines, row)]


def _splice(lines: list[str], row: int | None, node: Any, child: str) -> None:
    """Insert `child` at the end of the node on `row`, or of the file if `row` is None."""
    if row is None:
        first = next((line for line in lines if line.strip()[:1] not in "#-%"), "")
        lines.append("\n" * bool(lines) + textwrap.indent(child, " " * _indent(first)))
        return
    if not node:
        empty = r"(?<=:)( +)(\[ *\]|\{ *\})"
        lines[row] = re.sub(empty, r"\1# was \2 before golden-hooks", lines[row], count=1)
        column = _indent(lines[row]) + 2
    elif isinstance(node, list):
        column = _indent(next((line for line in lines[row + 1 :] if line.lstrip()[:1] == "-"), ""))
    else:
        column = next(iter(node.lc.data.values()))[1]
    end = _end(lines, row)
    # Indented comments at the end belong to the last child, and may be a block scalar's text.
    while end < len(lines) and lines[end].strip() and _indent(lines[end]) > column:
        end += 1
    lines.insert(end, textwrap.indent(child, " " * column))


def _end(lines: Sequence[str], row: int) -> int:
    """The row after the last line of the key or item that starts on this row, comments aside."""
    depth, end = _indent(lines[row]), row + 1
    is_key = not lines[row].lstrip().startswith("-")
    for number in range(row + 1, len(lines)):
        line = lines[number]
        if line.strip()[:1] in ("", "#"):
            continue
        item = is_key and _indent(line) == depth and re.match(r" *-\s", line)
        if not (item or _indent(line) > depth):
            break
        end = number + 1
    return end


def _item_of_hooks(lines: Sequence[str], row: int) -> int:
    """The row to delete for an emptied parent. For pre-commit's `hooks:`, the whole repo entry."""
    if not lines[row].lstrip().startswith("hooks:"):
        return row
    return next((n for n in range(row, -1, -1) if lines[n].lstrip().startswith("-")), row)


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip(" "))


def _nested(keys: Keys, child: str) -> str:
    for key in reversed(keys):
        child = f"{key}: {ADDED_PARENT}\n{textwrap.indent(child, '  ')}"
    return child


def _add(data: Any, keys: Keys, child: Any) -> None:
    """Make the intended change in the parsed data, for comparison with the edited text."""
    for key, following in zip_longest(keys, keys[1:]):
        if isinstance(key, str) and not data.get(key):
            data[key] = type(child)() if following is None else {}
        data = data[key]
    if isinstance(child, list):
        data.extend(child)
    else:
        data.update(child)


def _as_data(node: Any) -> Any:
    """A plain copy without aliases, tags or styles, which can be compared with another."""
    if isinstance(node, dict):
        return {str(key): _as_data(value) for key, value in node.items()}
    if isinstance(node, list):
        return [_as_data(item) for item in node]
    return None if node is None else str(node)
