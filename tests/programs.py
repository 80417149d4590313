"""The outside programs that tests drive. Without one, a test skips and says how to get it."""

import shutil

import pytest

from tests.support import PROJECT, SCRIPTS

_REMEDIES = {
    "run .ci/programs": "chromium firefox-esr git-lfs go ip node pwsh rustc zsh",
    "run .ci/action-tools": "act actionlint shellcheck .tools/schemas .tools/wheels",
    "run .ci/hook-runners": "husky husky-3 lefthook lint-staged prettier simple-git-hooks",
    "run .ci/snapshot-tools": ".tools/snapshots",
    "run .ci/agent-types": "agent-types",
    "run .ci/gitea": "gitea",
    "run make setup": "check-jsonschema marionette-driver playwright zizmor",
    "run npm install --global renovate": "renovate",
}


def missing(name):
    """The reason for a skip. Tests that lack the same thing share a line of the summary."""
    remedies = (remedy for remedy, names in _REMEDIES.items() if name in names.split())
    return f"{name} is missing: {next(remedies, 'install it')}"


def program(name):
    return shutil.which(name) or shutil.which(name, path=SCRIPTS) or pytest.skip(missing(name))


def chromium():
    """Chromium's headless shell if it is there: it opens a page in a third of the time."""
    names = ("chromium-headless-shell", "chromium", "chromium-browser", "google-chrome")
    return next(filter(None, map(shutil.which, names)), None) or pytest.skip(missing("chromium"))


def needs(*names):
    absent = next((name for name in names if not shutil.which(name)), "")
    return pytest.mark.skipif(bool(absent), reason=missing(absent))


def installed(name):
    """A path in `.tools`."""
    path = PROJECT / ".tools" / name
    return path if path.exists() else pytest.skip(missing(f".tools/{name.partition('/')[0]}"))
