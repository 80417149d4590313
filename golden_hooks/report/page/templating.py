"""Jinja templates in which text from a repository stays text."""

from __future__ import annotations

import jinja2
from markupsafe import Markup

from golden_hooks import __version__
from golden_hooks.common.text import counted, visible_lines
from golden_hooks.report.digest.commands import entry_command


def templates_of(package: str) -> jinja2.Environment:
    """The templates of `package`, which may include the shared `theme.css`."""
    environment = jinja2.Environment(
        loader=jinja2.ChoiceLoader([*map(jinja2.PackageLoader, (package, __package__))]),
        autoescape=True,
        finalize=_harmless,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    environment.globals.update(counted=counted, entry_command=entry_command, version=__version__)
    return environment


def _harmless(value: object) -> object:
    """Make invisible and direction-changing characters visible, which HTML escaping does not."""
    is_text = isinstance(value, str) and not isinstance(value, Markup)
    return visible_lines(str(value)) if is_text else value
