"""Show the parts of a run that differ, such as stdout and the written files, as one diff."""

from __future__ import annotations

from collections.abc import Mapping

from golden_hooks.diff.binary import describe_binary
from golden_hooks.diff.delta import Delta
from golden_hooks.report.redaction import cleaned_sides
from golden_hooks.report.views.decoding import decoded
from golden_hooks.secrets.redaction import Redactor

Texts = tuple[bytes, bytes]
"""What the reference and the candidate gave."""


def redacted_texts(texts: Texts, redactor: Redactor) -> Texts:
    """Redact whole outputs, because a diff may show too little of a credential to recognise it."""
    old, new = cleaned_sides(*texts, redactor.text)
    return old or b"", new or b""


def joined(parts: Mapping[str, Texts]) -> Delta:
    """The diff of all parts, each under its name if there are several."""
    if len(parts) == 1:
        return Delta(*next(iter(parts.values())))
    old, new = (
        b"".join(
            b"[%b]\n%b" % (name.encode(), _as_lines(texts[side])) for name, texts in parts.items()
        )
        for side in (0, 1)
    )
    return Delta(old, new)


def _as_lines(output: bytes) -> bytes:
    """Whole lines of text, so that one binary or unfinished part cannot hide another."""
    if b"\0" in output:
        contents = decoded(output)[0]
        return (
            _as_lines(b"" if b"\0" in contents else contents)
            + f"{describe_binary(output)}\n".encode()
        )
    return output if output[-1:] in b"\n" else output + b"\n\\ no final newline\n"
