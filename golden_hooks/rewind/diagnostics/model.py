"""A diagnostic, and the form in which the ledger stores it."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, NamedTuple

EXACT, INFERRED, UNKNOWN = "EXACTLY_PARSED", "INFERRED", "UNKNOWN"
FRAME_LIMIT = 100
NUMBER = r"([0-9]{1,9})"
_RUNTIMES = {"python": "cpython", "rust": "rustc", "go": "go", "node": "v8"}


class Frame(NamedTuple):
    function: str | None
    file: str
    line: int
    column: int | None
    raw: str


class Diagnostic(NamedTuple):
    language: str | None
    error_type: str | None
    message: str | None
    header: str
    place: Frame | None = None
    frames: Sequence[Frame] = ()
    error_code: str | None = None
    cause: Diagnostic | None = None
    confidence: str = EXACT

    def to_json(self) -> dict[str, Any]:
        place = self.place
        confidence = self.confidence if self.language else UNKNOWN
        fields = {
            "language": self.language,
            "errorType": self.error_type,
            "errorCode": self.error_code,
            "location": place,
            "message": self.message,
        }
        known = confidence if self.language else INFERRED
        return {
            "language": self.language,
            "runtime": _RUNTIMES.get(self.language or ""),
            "errorType": self.error_type,
            "errorCode": self.error_code,
            "message": self.message,
            "sourceFile": place and place.file,
            "line": place and place.line,
            "column": place and place.column,
            "stackFrames": [frame._asdict() for frame in self.frames],
            "nestedCause": self.cause and self.cause.to_json(),
            "confidence": confidence,
            "confidenceByField": {key: known if it else UNKNOWN for key, it in fields.items()},
            "rawEvidenceSnippet": self.header.strip(),
        }
