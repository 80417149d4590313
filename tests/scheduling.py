"""Which tests share a worker of `make test`, and which start first."""

import pytest

# One worker runs all the tests that use such a fixture, so that it is started once.
_SHARED_FIXTURES = ("gitea", "browser")
# The longest groups. If one of them came last, the other workers would wait for it.
_FIRST = (
    "gitea",
    "tests/histories/test_histories.py",
    "tests/gate/test_browser.py",
    "tests/test_hook_runners.py",
    "tests/guard/test_renames_by_real_tools.py",
    "browser",
    "tests/test_docs.py",
    "tests/hosts/github/",
    "tests/guard/",
    "tests/setup/",
    "tests/histories/",
    "tests/gate/",
    "tests/compare/",
)


def _group(item):
    """Otherwise a file stays together, so that the fixtures of its module are built once."""
    shared = (name for name in _SHARED_FIXTURES if name in getattr(item, "fixturenames", ()))
    return next(shared, item.nodeid.partition("::")[0])


def _rank(item):
    group = _group(item)
    return next((at for at, start in enumerate(_FIRST) if group.startswith(start)), len(_FIRST))


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(config, items):
    if hasattr(config, "workerinput"):
        items.sort(key=_rank)
        for item in items:
            item.add_marker(pytest.mark.xdist_group(_group(item)))
