"""Store a pinned folder as one text: a heading for each file, then its content.

A single file is easy to review, is replaced atomically, and has no parts for .gitignore to hide.
"""

from __future__ import annotations

import hashlib
import json
import re
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from golden_hooks.baselines.output.comparison import compare, comparison_of_file
from golden_hooks.baselines.output.masks import Mask, Masked, Masker, masked
from golden_hooks.baselines.output.modes import Comparison, Mismatch
from golden_hooks.common.text import decode, some
from golden_hooks.diff.invisible import invisible_difference

_HEADING = re.compile(rb"^==> (.*) <==\n", re.MULTILINE)
_NO_NEWLINE = b"\\ no final newline\n"
_LINK = b"\\ link to "
_NAMES_SHOWN = 5


class Symlink(NamedTuple):
    target: bytes


Files = Mapping[str, bytes | Symlink]


class _Section(NamedTuple):
    name: str
    heading: bytes
    body: bytes

    @property
    def is_text(self) -> bool:
        return not self.body.startswith(b"\\ ")

    @property
    def text(self) -> bytes:
        return self.body.removesuffix(_NO_NEWLINE)

    @property
    def content(self) -> bytes:
        """The text file's original bytes, with the escaping undone."""
        text, open_ended, _ = self.body.partition(b"\n" + _NO_NEWLINE)
        return re.sub(rb"(?m)^\\", b"", text if open_ended else self.body)


def pack(files: Files, normalize: Callable[[bytes], bytes]) -> bytes:
    return b"".join(
        b"==> %b <==\n%b" % (_quoted(name), _body(files[name], normalize)) for name in sorted(files)
    )


def masked_folder(packed: bytes, masks: Sequence[Mask], roots: Sequence[str] = ()) -> Masked:
    """Mask each name, text and link target separately, so that no match spans two files."""
    if not masks:
        return Masked(packed, {})
    hidden: dict[Mask, list[str]] = {mask: [] for mask in masks}

    def hide(data: bytes) -> bytes:
        done = masked(data, masks, roots)
        for mask, texts in done.hidden.items():
            hidden[mask] += texts
        return done.data

    parts = []
    for (name, _), section in _sections(packed).items():
        parts.append(section.heading and b"==> %b <==\n" % hide(name))
        if section.is_text:
            parts.append(_escaped(hide(section.content)))
        elif section.body.startswith(_LINK):
            parts.append(_LINK + hide(section.body[len(_LINK) : -1]) + b"\n")
        else:
            parts.append(section.body)
    return Masked(b"".join(parts), hidden)


def masker(mode: str) -> Masker:
    """Return the function that masks the output of a baseline with this mode."""
    return masked_folder if mode == "dir" else masked


def compare_folders(expected: bytes, actual: bytes, comparison: Comparison) -> Mismatch | None:
    """Compare two packed folders file by file."""
    if expected == actual:
        return None
    old, new = _sections(expected), _sections(actual)
    changed, shown = [], []
    for key, section in new.items():
        body = section.body
        if key in old:
            mismatch = _compare_bodies(old[key], section, comparison)
            body = mismatch.shown if mismatch else old[key].body
            if mismatch:
                changed.append(section.name + (mismatch.summary and f" ({mismatch.summary})"))
        shown.append(section.heading + body)
    groups = {
        "changed": changed,
        "added": [section.name for key, section in new.items() if key not in old],
        "missing": [section.name for key, section in old.items() if key not in new],
    }
    summary = "; ".join(
        f"{what}: {some(names, limit=_NAMES_SHOWN)}" for what, names in groups.items() if names
    )
    if not summary:
        return None
    return Mismatch(invisible_difference(expected, actual) or summary, b"".join(shown))


def changed_files(old: bytes, new: bytes) -> str | None:
    """Name the files in which two packed folders differ. None for text of any other kind."""
    are_packed = all(not side or _HEADING.match(side) for side in (old, new))
    mismatch = compare_folders(old, new, Comparison()) if are_packed else None
    return mismatch.summary if mismatch else None


def texts_in(packed: bytes) -> dict[str, bytes | None]:
    """The text of each file of a packed folder; None for a binary file. Links are left out."""
    sections = (s for s in _sections(packed).values() if not s.body.startswith(_LINK))
    return {section.name: section.text if section.is_text else None for section in sections}


def _quoted(name: str) -> bytes:
    plain = name.isprintable() and not name.startswith('"')
    return (name if plain else json.dumps(name)).encode()


def _body(content: bytes | Symlink, normalize: Callable[[bytes], bytes]) -> bytes:
    """Format a file's section. A leading backslash marks an annotation or an escaped line."""
    if isinstance(content, Symlink):
        return _LINK + _quoted(decode(content.target)) + b"\n"
    if b"\0" in content:
        return b"\\ binary, sha256 %b\n" % hashlib.sha256(content).hexdigest().encode()
    return _escaped(normalize(content))


def _escaped(content: bytes) -> bytes:
    text = re.sub(rb"(?m)^(?=\\|==> )", rb"\\", content)
    return text if text.endswith(b"\n") or not text else text + b"\n" + _NO_NEWLINE


def _sections(text: bytes) -> dict[tuple[bytes, int], _Section]:
    """Split a packed folder. Keys include a count, because masking can make two names equal."""
    preamble, *pieces = _HEADING.split(text)
    sections = {(b"", -1): _Section("(no file)", b"", preamble)} if preamble else {}
    seen: dict[bytes, int] = {}
    for name, body in zip(pieces[::2], pieces[1::2], strict=True):
        seen[name] = seen.get(name, 0) + 1
        sections[name, seen[name]] = _Section(decode(name), b"==> %b <==\n" % name, body)
    return sections


def _compare_bodies(old: _Section, new: _Section, comparison: Comparison) -> Mismatch | None:
    own = comparison_of_file(old.name, old.text, comparison) if old.is_text else Comparison()
    return compare(old.text, new.text, own) if own.is_json else compare(old.body, new.body, own)
