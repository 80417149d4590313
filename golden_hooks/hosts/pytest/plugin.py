"""The entry point, which every run of pytest loads. Without `--golden` it imports nothing more."""

from __future__ import annotations

from collections.abc import Iterator

import pytest

_FLAG = "--golden"


# The older kind of wrapper, because this is loaded by whichever pytest a project has.
@pytest.hookimpl(hookwrapper=True)
def pytest_load_initial_conftests(parser: pytest.Parser) -> Iterator[None]:
    """Add the flag after the project's own, so that one of the same name keeps working."""
    yield
    try:
        is_free = _FLAG in parser.parse_known_and_unknown_args([_FLAG, "0"])[1]
    except pytest.UsageError:
        is_free = False
    if is_free:
        parser.getgroup("golden-hooks").addoption(
            _FLAG, action="store_true", dest="golden_hooks", help="run each baseline as a test"
        )


def pytest_configure(config: pytest.Config) -> None:
    if config.getoption("golden_hooks", False):
        config.addinivalue_line("markers", "golden: a baseline of golden-hooks")
        config.pluginmanager.import_plugin("golden_hooks.hosts.pytest.baselines")
