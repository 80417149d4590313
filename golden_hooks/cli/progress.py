"""A transient progress bar for long work, shown only on a terminal."""

from __future__ import annotations

import contextlib
import os
import sys
import time
from collections.abc import Iterator
from typing import TYPE_CHECKING

from golden_hooks.common.progress import heard_by

if TYPE_CHECKING:
    from rich.progress import Progress


@contextlib.contextmanager
def shown_progress(delay: float = 1.0) -> Iterator[None]:
    """Draw a progress bar from the calls of `progress.advance` inside the block.

    The bar appears at the first call after `delay` seconds, so quick work never imports rich.
    """
    wanted = sys.stderr.isatty() and os.environ.get("TERM") != "dumb"
    due = time.monotonic() + delay
    bar: Progress | None = None
    with contextlib.ExitStack() as stack:

        def advance(label: str, done: int, total: int) -> None:
            nonlocal bar
            if not wanted or time.monotonic() < due:
                return
            if bar is None:
                bar = stack.enter_context(_new_bar())
            bar.update(bar.task_ids[0], description=label, completed=done, total=total)

        with heard_by(advance):
            yield


def _new_bar() -> Progress:
    from rich import progress
    from rich.console import Console

    bar = progress.Progress(
        progress.TextColumn("{task.description}", markup=False),
        progress.BarColumn(),
        progress.MofNCompleteColumn(),
        progress.TimeElapsedColumn(),
        console=Console(stderr=True),
        transient=True,
        redirect_stdout=False,
        redirect_stderr=False,
    )
    bar.add_task("", total=None)
    return bar
