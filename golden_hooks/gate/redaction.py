"""Remove credentials from the text of an evidence pack, which CI often publishes."""

from __future__ import annotations

import contextlib
import io
import json
import re
import zipfile
from collections.abc import Sequence

from golden_hooks.gate.browser.visit import JourneyStep
from golden_hooks.gate.evidence_page import Artifacts
from golden_hooks.gate.pack import TRACE
from golden_hooks.secrets.redaction import Redactor


def redacted(artifacts: Artifacts, redactor: Redactor) -> Artifacts:
    """Redact the diff, the journey and the trace. The logs are redacted as they are read."""
    files = dict(artifacts.files)
    if TRACE in files:
        files[TRACE] = _trace(files[TRACE], redactor)
    # Hunk by hunk, so that a key with no end cannot hide the rest of the diff.
    hunks = re.split(rb"(?m)^(?=diff --git |@@ )", artifacts.patch)
    patch = b"".join(map(redactor.data, hunks))
    return artifacts._replace(patch=patch, files=files, steps=_steps(artifacts.steps, redactor))


def _steps(steps: Sequence[JourneyStep], redactor: Redactor) -> list[JourneyStep]:
    lines = redactor.text("\n".join(step.source for step in steps)).split("\n") if steps else []
    if len(lines) != len(steps):  # A credential spanned lines, so the outcomes no longer line up.
        return [JourneyStep(number, line, "") for number, line in enumerate(lines, 1)]
    return [step._replace(source=line) for step, line in zip(steps, lines, strict=True)]


def _trace(data: bytes, redactor: Redactor) -> bytes:
    result = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(data)) as source, zipfile.ZipFile(result, "w") as target:
        for member in source.infolist():
            content = source.read(member)
            if member.filename.endswith((".trace", ".network")):
                content = b"\n".join(_event(line, redactor) for line in content.split(b"\n"))
            elif b"\0" not in content:
                content = redactor.data(content)
            target.writestr(member, content)
    return result.getvalue()


def _event(line: bytes, redactor: Redactor) -> bytes:
    """Redact a line of JSON by its values, so that Playwright can still read it."""
    with contextlib.suppress(ValueError, RecursionError):
        return json.dumps(redactor.value(json.loads(line)), separators=(",", ":")).encode()
    return redactor.data(line)
