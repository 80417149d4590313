"""Run a baseline's command and invariants, and normalise and mask the output."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from types import MappingProxyType
from typing import NamedTuple

from golden_hooks import layout, process
from golden_hooks.baselines.format.faults import too_large
from golden_hooks.baselines.format.meta import STDERR, Meta, Parts
from golden_hooks.baselines.format.pins import pinned_environment
from golden_hooks.baselines.running.folders import Files, masker, pack
from golden_hooks.output.faults import BaselineFault
from golden_hooks.output.normalize import normalized
from golden_hooks.text import clipped, decode


class Capture(NamedTuple):
    parts: Parts
    """Normalised and masked, ready to compare or to store."""
    unmasked: Parts
    exit_code: int | None = None
    stderr: bytes = b""


class Place(NamedTuple):
    """Where a baseline's commands run."""

    home: str
    roots: tuple[str, ...]
    """The paths of the repository, for the mask that hides them."""
    variables: Mapping[str, str] = MappingProxyType({})
    """The environment variables to override when running in an export."""


def capture_command(meta: Meta, place: Place) -> Capture:
    """Run the command. Raises BaselineFault if it cannot start, times out or writes too much."""
    outcome = _run("the command", meta.command or "", meta, place, meta.exit_code)
    streams = {layout.OUTPUT: outcome.stdout, STDERR: outcome.stderr}
    parts = {name: _normalized(streams[name], meta) for name in meta.digests}
    # golden-lock records -1 for any signal.
    return _captured(parts, meta, place, max(outcome.exit_code, -1), outcome.stderr)


def capture_content(content: bytes | Files, meta: Meta, place: Place) -> Capture:
    """The capture of a file's bytes, or of a folder's files."""
    if isinstance(content, bytes):
        output = _normalized(content, meta)
    else:
        output = pack(content, lambda data: _normalized(data, meta))
    if len(output) > process.OUTPUT_LIMIT:
        raise too_large(meta.source or "the output")
    return _captured({layout.OUTPUT: output}, meta, place)


def violations(meta: Meta, capture: Capture, place: Place) -> Iterator[str]:
    """A sentence for each invariant that fails. Invariants get the unmasked output."""
    for invariant in meta.invariants:
        what = f"the invariant `{invariant}`"
        outcome = _run(what, invariant, meta, place, stdin=capture.unmasked[layout.OUTPUT])
        if outcome.exit_code:
            said = last_words(outcome.stderr) or last_words(outcome.stdout)
            yield f"{what} is violated (exit code {outcome.exit_code}){said}"


def last_words(stream: bytes) -> str:
    """The last line that a command wrote, to append to a sentence."""
    line = decode(stream[-4096:]).strip().rpartition("\n")[2].strip()
    return f": {clipped(line, 200)}" if line else ""


def _normalized(data: bytes, meta: Meta) -> bytes:
    return normalized(data, strip_ansi=meta.strip_ansi, normalize_eol=meta.normalize_eol)


def _captured(
    parts: Parts, meta: Meta, place: Place, exit_code: int | None = None, stderr: bytes = b""
) -> Capture:
    mask = masker(meta.mode)
    hidden = {name: mask(data, meta.masks, place.roots).data for name, data in parts.items()}
    return Capture(hidden, parts, exit_code, stderr)


def _run(
    what: str,
    command: str,
    meta: Meta,
    place: Place,
    recorded_exit: int | None = None,
    stdin: bytes = b"",
) -> process.Outcome:
    timeout = meta.timeout or process.DEFAULT_TIMEOUT
    env = pinned_environment({**place.variables, **meta.env}, place.home)
    try:
        outcome = process.run(command, place.home, env=env, stdin=stdin, timeout=timeout)
    except OSError as error:
        raise _not_started(what, f": {error.strerror}") from error
    if outcome.timed_out:
        raise BaselineFault(
            "command-timeout",
            f"{what} timed out after {timeout:g} s",
            "find the hang, or freeze it with a longer --timeout",
        )
    if outcome.overflowed:
        raise too_large(f"the output of {what}")
    if outcome.exit_code in process.CANNOT_START and outcome.exit_code != recorded_exit:
        raise _not_started(what, f" (exit code {outcome.exit_code}){last_words(outcome.stderr)}")
    return outcome


def _not_started(what: str, why: str) -> BaselineFault:
    return BaselineFault(
        "command-not-started",
        f"{what} could not start{why}",
        "install the program, or correct the command",
    )
