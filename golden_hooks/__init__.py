"""Check golden baselines, update markers and Rewind ledgers against git."""

from __future__ import annotations

import os

from golden_hooks.common.errors import GoldenHooksError

# A coding agent starts us before each tool call, and importing `typing` would add a third to the
# time of that hook.
TYPE_CHECKING = False
if TYPE_CHECKING:
    from golden_hooks.findings import Finding, Report

__version__ = "0.3.0"
__all__ = ["Finding", "GoldenHooksError", "Report", "verify"]


def __getattr__(name: str) -> object:
    """Import `Finding` and `Report` on first use, so that importing the package stays cheap."""
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from golden_hooks import findings

    return getattr(findings, name)


def verify(
    path: str | os.PathLike[str] = ".",
    *,
    staged: bool = False,
    base: str | None = None,
    head: str | None = None,
    everything: bool = False,
) -> Report:
    """Judge a change in the repository that holds `path`.

    By default the work tree is compared with HEAD. With `staged`, the index is compared with HEAD.
    With `base`, the commit `head` is compared with its merge base with `base`. `everything` also
    checks the baselines and ledgers that the change does not affect.

    Raises GoldenHooksError when the change cannot be judged.
    """
    from golden_hooks import engine
    from golden_hooks.git.change import open_for_judging, select_change
    from golden_hooks.options import Options

    with open_for_judging(path, is_range=base is not None) as repo:
        change = select_change(repo, staged=staged, base=base, head=head)
        return engine.verify(change, Options(everything=everything))
