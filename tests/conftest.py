import gc
import os
import shutil
import tempfile
from collections import Counter
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from golden_hooks.common.environment import AGENT_VARIABLES
from tests import warm_start
from tests.support import SCRIPTS, Folder, Repo

pytest_plugins = ["tests.scheduling"]

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")

GIT_CONFIG = """\
[user]
    name = Test
    email = test@example.invalid
[init]
    defaultBranch = main
    templateDir =
[core]
    editor = true
    fsync = none
[gc]
    auto = 0
[maintenance]
    auto = false
[protocol "file"]
    allow = always
[advice]
    detachedHead = false
"""
MEMORY = "/dev/shm"
INHERITED = ("GIT_", "GITHUB_", "GITLAB_", "PRE_COMMIT", "PREK_", "REWIND_", "RUNNER_")


def pytest_configure():
    """Keep temporary files in memory, if that has room and may hold programs."""
    if "TMPDIR" in os.environ or not os.access(MEMORY, os.W_OK):
        return
    if shutil.disk_usage(MEMORY).free > 4 << 30 and not os.statvfs(MEMORY).f_flag & os.ST_NOEXEC:
        os.environ["TMPDIR"] = tempfile.tempdir = MEMORY


@pytest.hookimpl(wrapper=True)
def pytest_collection():
    """What is imported and collected stays, so the garbage collector need not walk it."""
    gc.set_threshold(50_000)
    collected = yield
    gc.freeze()
    return collected


def pytest_terminal_summary(terminalreporter):
    """One line for each reason to skip. `-rs` lists the tests."""
    skipped = terminalreporter.stats.get("skipped", ())
    reasons = Counter(report.longrepr[2].removeprefix("Skipped: ") for report in skipped)
    for reason, count in reasons.most_common():
        terminalreporter.write_line(f"{count:4} skipped: {reason}", yellow=True)


@pytest.fixture(scope="session", autouse=True)
def sealed_environment(tmp_path_factory):
    """No setting of the developer's git, terminal, coding agent or CI reaches a test."""
    config = tmp_path_factory.mktemp("home") / "gitconfig"
    config.write_text(GIT_CONFIG)
    with pytest.MonkeyPatch.context() as patch:
        for name in list(os.environ):
            if name.startswith(INHERITED) or name in ("CI", "NO_COLOR", "FORCE_COLOR", "COLUMNS"):
                patch.delenv(name)
        for name in AGENT_VARIABLES:
            patch.delenv(name, raising=False)
        patch.setenv("GIT_CONFIG_GLOBAL", str(config))
        patch.setenv("GIT_CONFIG_NOSYSTEM", "1")
        patch.setenv("GIT_CEILING_DIRECTORIES", str(tmp_path_factory.getbasetemp()))
        patch.setenv("XDG_CONFIG_HOME", str(config.parent))
        patch.setenv("PATH", str(SCRIPTS), prepend=os.pathsep)
        patch.setenv("PATH", str(_shortcuts(tmp_path_factory.mktemp("bin"))), prepend=os.pathsep)
        yield


def _shortcuts(folder):
    """For the front of PATH: a warm start for hooks and shells, and git without a search."""
    if os.name == "posix":
        warm_start.write_stand_in(folder / "golden-hooks", str(SCRIPTS / "golden-hooks"))
        warm_start.write_stand_in(folder / "warm-python")
        (folder / "git").symlink_to(shutil.which("git"))
    return folder


@pytest.fixture
def folder(tmp_path):
    """A folder outside any repository."""
    return Folder(tmp_path / "folder")


@pytest.fixture
def repo(tmp_path):
    """A repository with no commit yet."""
    return Repo.create(tmp_path / "repo")


@pytest.fixture(scope="session")
def fixtures():
    """Files written by golden-lock and Rewind themselves, which the project does not carry."""
    location = os.environ.get("GOLDEN_HOOKS_FIXTURES")
    if not location:
        pytest.skip("set GOLDEN_HOOKS_FIXTURES to the folder of golden-lock and Rewind fixtures")
    return Path(location)
