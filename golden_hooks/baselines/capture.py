"""Run baselines' commands and invariants, and normalise and mask their output."""

from __future__ import annotations

import contextlib
import os
from collections.abc import Callable, Generator, Iterable, Iterator, Mapping, Sequence
from itertools import groupby
from typing import TYPE_CHECKING, NamedTuple, TypeVar

from golden_hooks.baselines import feeding
from golden_hooks.baselines.faults import BaselineFault, Damage, too_large
from golden_hooks.baselines.format.meta import STDERR, Meta, Parts, is_serial, writes_files
from golden_hooks.baselines.format.pins import COLOUR_SWITCHES, DEFAULT_PINS, pinned_environment
from golden_hooks.baselines.format.written import stored_name, written_path
from golden_hooks.baselines.output.folders import Files, masker, pack
from golden_hooks.baselines.output.masks import normalized
from golden_hooks.baselines.search_paths import require_active_environment, uv_variables
from golden_hooks.baselines.site import Place as Place
from golden_hooks.baselines.site import Site
from golden_hooks.common import layout, process, progress, system
from golden_hooks.common.errors import GoldenHooksError
from golden_hooks.common.text import clipped, decode

if TYPE_CHECKING:
    from golden_hooks.baselines.writes.copy import Copy

Item = TypeVar("Item")
T = TypeVar("T")


class Capture(NamedTuple):
    """The output of one run of a command, or the content of a pinned file or folder."""

    parts: Parts
    """Normalised and masked, ready to compare or to store."""
    unmasked: Parts
    exit_code: int | None = None
    stderr: bytes = b""
    has_strays: bool = False
    """Whether the command left a background process that may still print more."""
    hidden: Sequence[str] = ()
    """The project's files that --writes kept from the command, and that it did not write anew."""

    @property
    def maskable(self) -> bytes:
        """All the text that masks apply to."""
        return b"\n".join(data for name, data in self.unmasked.items() if not is_opaque(name, data))


def command_captures(
    meta: Meta, place: Place, expected: Mapping[str, bytes | None] | None = None
) -> Iterator[Capture]:
    """Run the command. Raises BaselineFault if it cannot start, times out or writes too much.

    A baseline without `plainTerminal` was recorded with its author's colour settings, and with the
    output of its background processes. If either could explain a difference from `expected`,
    further runs that allow for it are yielded too.
    """
    yield (first := _capture_command(meta, place))
    if meta.plain_terminal or expected is None:
        return
    pairs = ((expected.get(name) or b"", data) for name, data in first.parts.items())
    is_cut_short = first.has_strays and any(
        old != new and old.startswith(new) for old, new in pairs
    )
    if is_cut_short:
        yield _capture_command(meta, place, await_strays=True)
    is_pinned = DEFAULT_PINS.keys() <= meta.env.keys()
    if is_pinned and any(name in os.environ and name not in meta.env for name in COLOUR_SWITCHES):
        yield _capture_command(meta._replace(plain_terminal=True), place, await_strays=is_cut_short)


def _capture_command(meta: Meta, place: Place, *, await_strays: bool = False) -> Capture:
    command, stdin = feeding.command_of(meta, place.home), feeding.stdin_of(meta, place.home)
    files: dict[str, bytes] = {}
    hidden: list[str] = []
    if meta.writes:
        outcome, files, hidden = _run_in_copy(command, stdin, meta, place)
    else:
        outcome = run("the command", command, meta, place, meta.exit_code, stdin, await_strays)
    streams = {layout.OUTPUT: outcome.stdout, STDERR: outcome.stderr}
    parts = {name: data for name, data in streams.items() if name in meta.streams} | files
    parts = {
        name: data if is_opaque(name, data) else _normalized(data, meta)
        for name, data in parts.items()
    }
    # golden-lock records -1 for any signal.
    capture = _captured(parts, meta, place, max(outcome.exit_code, -1), outcome.stderr)
    return capture._replace(has_strays=outcome.has_strays and not meta.writes, hidden=hidden)


@contextlib.contextmanager
def cleared_copy(meta: Meta, place: Place) -> Iterator[Copy]:
    """Provide a private copy of the project, without the files that the baseline writes."""
    with place.site.copies.lent(place.inner) as copy:
        os.makedirs(place.within(copy.root).home, exist_ok=True)
        with copy.cleared(place.inner, meta.writes):
            yield copy


def _run_in_copy(
    command: str, stdin: bytes, meta: Meta, place: Place
) -> tuple[process.Outcome, dict[str, bytes], list[str]]:
    """Returns the outcome, the written files by their stored names, and the files kept from it."""
    site = place.site
    with cleared_copy(meta, place) as copy:
        own = place.within(copy.root)
        outcome = run("the command", command, meta, own, meta.exit_code, stdin, root=copy.root)
        written, hidden = copy.written(place.inner, meta.writes), copy.hidden

    def as_in_project(data: bytes) -> bytes:
        return data.replace(os.fsencode(copy.root), os.fsencode(site.root))

    files = {stored_name(path): data for path, data in written.items()}
    return (
        outcome._replace(
            stdout=as_in_project(outcome.stdout), stderr=as_in_project(outcome.stderr)
        ),
        {
            name: data if is_opaque(name, data) else as_in_project(data)
            for name, data in files.items()
        },
        sorted(set(hidden).difference(layout.join(place.inner, path) for path in written)),
    )


def is_opaque(name: str, data: bytes) -> bool:
    """Whether it is a written binary file, which is neither normalised nor masked."""
    return name.startswith(layout.WRITTEN) and b"\0" in data


def capture_content(content: bytes | Files, meta: Meta, place: Place) -> Capture:
    """Normalise and mask the content of a file or folder."""
    if isinstance(content, bytes):
        output = _normalized(content, meta)
    else:
        output = pack(content, lambda data: _normalized(data, meta))
    if len(output) > process.OUTPUT_LIMIT:
        raise too_large(meta.source or "the output")
    return _captured({layout.OUTPUT: output}, meta, place)


def violations(meta: Meta, capture: Capture, place: Place) -> Iterator[str]:
    """Yield a sentence for each invariant that fails. Invariants read the unmasked output."""
    output = capture.unmasked[layout.OUTPUT]
    for invariant in meta.invariants:
        what = f"the invariant `{invariant}`"
        with cleared_copy(meta, place) if meta.writes else contextlib.nullcontext() as copy:
            if copy is None:
                outcome = run(what, invariant, meta, place, stdin=output)
            else:
                copy.write(
                    place.inner,
                    {
                        written_path(n) or "": data
                        for n, data in capture.unmasked.items()
                        if written_path(n)
                    },
                )
                outcome = run(
                    what, invariant, meta, place.within(copy.root), stdin=output, root=copy.root
                )
        if outcome.exit_code:
            said = last_words(outcome.stderr) or last_words(outcome.stdout)
            yield f"{what} is violated (exit code {outcome.exit_code}){said}"


def require_invariants(violated: Iterable[str]) -> None:
    for violation in violated:
        raise GoldenHooksError(violation, "repair the program or the invariant")


def last_words(stream: bytes) -> str:
    """Return ": " and the last line of a command's output, or "" if there is none."""
    line = decode(stream[-4096:]).strip().rpartition("\n")[2].strip()
    return f": {clipped(line, 200)}" if line else ""


def _normalized(data: bytes, meta: Meta) -> bytes:
    return normalized(data, strip_ansi=meta.strip_ansi, normalize_eol=meta.normalize_eol)


def _captured(
    parts: Parts, meta: Meta, place: Place, exit_code: int | None = None, stderr: bytes = b""
) -> Capture:
    mask = masker(meta.mode)
    hidden = {
        name: data if is_opaque(name, data) else mask(data, meta.masks, place.roots).data
        for name, data in parts.items()
    }
    return Capture(hidden, parts, exit_code, stderr)


def run(
    what: str,
    command: str,
    meta: Meta,
    place: Place,
    recorded_exit: int | None = None,
    stdin: bytes = b"",
    await_strays: bool = False,
    root: str | None = None,
) -> process.Outcome:
    """Run one of a baseline's commands. `root` is the private copy that it runs in, if any."""
    if root is None:
        place.site.prepare()
    timeout = meta.timeout or process.DEFAULT_TIMEOUT
    env = pinned_environment(
        meta.env,
        place.home,
        plain_terminal=meta.plain_terminal,
        base=place.site.variables(root or place.site.root),
    )
    if (root or place.site.root) != place.site.top:
        env |= uv_variables(command, env, place.site.has_venv)
    try:
        outcome = process.run(
            command,
            place.home,
            env=env,
            stdin=stdin,
            timeout=timeout,
            await_strays=await_strays,
            end_strays=root is not None,
        )
    except OSError as error:
        raise _not_started(what, f": {error.strerror}") from error
    if outcome.timed_out:
        raise BaselineFault(
            "command-timeout",
            f"{what} timed out after {timeout:g} s",
            "find the hang, or amend it with a longer --timeout",
        )
    if outcome.overflowed:
        raise too_large(f"the output of {what}")
    code = outcome.exit_code
    if not code or code == recorded_exit:
        return outcome
    is_absent = system.lacks_program(command, code, place.home, env)
    if is_absent or b"No module named" in outcome.stderr:
        require_active_environment(command, place.site.top, env)
    if is_absent:
        raise _not_started(what, f" (exit code {code}){last_words(outcome.stderr)}")
    return outcome


def _not_started(what: str, why: str) -> BaselineFault:
    return BaselineFault(
        "command-not-started",
        f"{what} could not start{why}",
        "install the program, or correct the command; if only CI has it, add --only-if",
    )


def scheduled(
    work: Callable[[Item], T],
    items: Sequence[Item],
    is_serial: Callable[[Item], bool],
    jobs: int | None,
) -> Generator[T, None, None]:
    """Yield `work(item)` for each item, in order. All but the serial items run in parallel."""
    done = 0
    for alone, group in groupby(items, key=is_serial):
        batch = list(group)
        if alone or len(batch) == 1:
            results: Generator[T, None, None] = (work(item) for item in batch)
        else:
            results = process.parallel(work, batch, jobs)
        with contextlib.closing(results):
            for result in results:
                done += 1
                progress.advance("checking baselines", done, len(items))
                yield result


def checked_in_order(
    work: Callable[[Item], T],
    items: Sequence[Item],
    meta_of: Callable[[Item], Meta | Damage],
    site: Site,
    jobs: int | None,
) -> Generator[T, None, None]:
    """Like `scheduled`, but if commands write files, results come only after they are audited."""

    def each(some: Sequence[Item]) -> Iterator[T]:
        return scheduled(work, some, lambda item: is_serial(meta_of(item)), jobs)

    def writes(item: Item) -> bool:
        return writes_files(meta_of(item))

    if any(map(writes, items)):
        yield from site.copies.audited_together(each, items, writes)
    else:
        yield from each(items)


def attempted(
    work: Callable[[Item], T],
    items: Sequence[Item],
    is_serial: Callable[[Item], bool],
    jobs: int | None,
) -> list[T | GoldenHooksError]:
    """Like `scheduled`, but return an item's error as its result, so that the others still run."""

    def attempt(item: Item) -> T | GoldenHooksError:
        try:
            return work(item)
        except GoldenHooksError as error:
            return error

    with contextlib.closing(scheduled(attempt, items, is_serial, jobs)) as results:
        return list(results)
