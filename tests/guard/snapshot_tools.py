"""The real snapshot tools that `.ci/snapshot-tools` installs."""

import shutil
import sys

import pytest

from tests.programs import missing
from tests.support import PROJECT

TOOLS = PROJECT / ".tools/snapshots"
# Most tools write no snapshot in CI, and inline-snapshot none in a worker of xdist.
IN_CI = ("CI", "GITHUB_ACTIONS", "BUILD_ID", "BUILD_NUMBER", "BUILDKITE", "CIRCLECI", "JENKINS_URL")
UNSET = dict.fromkeys((*IN_CI, "PYTEST_XDIST_WORKER"))
IGNORED = "node_modules\ntarget\n__pycache__\n.pytest_cache\n.inline-snapshot\n*.bak\n"
_CARGO = """\
[package]
name = "a"
version = "0.1.0"
edition = "2021"
[lib]
doctest = false
[dependencies]
insta = { version = "1", default-features = false }
[profile.dev]
debug = false
"""
_SOURCES = f"""\
[source.crates-io]
replace-with = 'debian'
[source.debian]
directory = '{TOOLS / "crates"}'
"""
CRATE = {"Cargo.toml": _CARGO, ".cargo/config.toml": _SOURCES}
"""The files of a Rust library `a` that uses insta, and builds with no registry."""


def remove_bytecode(project):
    """Python would take an edit of the same length, within a second, for no edit."""
    for folder in list(project.path.rglob("__pycache__")):
        shutil.rmtree(folder)


def needs(*paths, program=sys.executable):
    if not shutil.which(program):
        return pytest.mark.skip(reason=missing(program))
    absent = not all((TOOLS / path).exists() for path in paths)
    return pytest.mark.skipif(absent, reason=missing(".tools/snapshots"))
