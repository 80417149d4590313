"""Refuse to freeze a command that would read what is piped to `freeze`, and never get it."""

from __future__ import annotations

import contextlib
import subprocess
import tempfile

from golden_hooks.baselines.capture import cleared_copy
from golden_hooks.baselines.conditions import skip_reason
from golden_hooks.baselines.format.meta import Meta
from golden_hooks.baselines.format.pins import pinned_environment
from golden_hooks.baselines.site import Place
from golden_hooks.common import process, system
from golden_hooks.common.errors import UsageError


def refuse_dropped_input(meta: Meta, place: Place) -> None:
    """Raise if something is piped to us that the command would read, but will never be given.

    The pipe is left unread, because it may feed a loop that `freeze` is called in.
    """
    is_fed = meta.stdin is not None or meta.stdin_text is not None
    if meta.mode != "cmd" or is_fed or not system.has_waiting_input() or skip_reason(meta, place):
        return
    with contextlib.ExitStack() as stack:
        root, home = place.site.root, place.home
        if meta.writes:
            root = stack.enter_context(cleared_copy(meta, place)).root
            home = place.within(root).home
        env = pinned_environment(meta.env, home, base=place.site.variables(root))
        probe = stack.enter_context(tempfile.TemporaryFile(buffering=0))
        probe.write(b"\n")
        probe.seek(0)
        nowhere = subprocess.DEVNULL
        with (
            process.started(
                meta.command or "", home, env=env, stdin=probe, stdout=nowhere, stderr=nowhere
            ) as child,
            contextlib.suppress(subprocess.TimeoutExpired),
        ):
            child.wait(meta.timeout or process.DEFAULT_TIMEOUT)
        has_read = probe.tell()
    if has_read:
        raise UsageError(
            "the command reads its stdin, and what is piped to freeze would be lost",
            "store it with --stdin -, name a file with --stdin FILE, or add </dev/null",
        )
