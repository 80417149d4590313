"""A command runs where it was called, and its fix is verified there."""

import shutil

import pytest

from tests.ledger.builder import Journal
from tests.ledger.driving import rewind
from tests.rewind.support import failed, needs_posix

pytestmark = needs_posix


@pytest.fixture
def project(repo):
    repo.commit(files={"build/results": "a week", "docs/build/junk": "junk"})
    return repo


def fail_in_docs(project, command="rm -r build"):
    project.cli("rewind", "run", "false", cwd="docs", code=1)
    rewind(project, "recover", "1", "--change=Clean", "--verify-cmd", command)


def builds(top):
    return [name for name in ("build", "docs/build") if (top / name).exists()]


def test_a_command_runs_where_it_was_called(project):
    project.cli("rewind", "run", "rm", "-r", "build", cwd="docs")
    assert builds(project) == ["build"]


@pytest.mark.parametrize("record", ["run false", "hook record --exit 1 --cmd false"])
def test_a_fix_is_verified_where_the_command_failed(project, record):
    project.cli("rewind", *record.split(), cwd="docs", code=int(record == "run false"))
    rewind(project, "recover", "1", "--verify-cmd", "rm -r build")
    assert "in docs with:" in project.cli("rewind", "verify", "1", cwd="build").stderr
    assert builds(project) == ["build"]
    rewind(project, "verify-integrity")


def test_a_copy_of_the_project_verifies_in_its_own_folder(project, tmp_path_factory):
    fail_in_docs(project)
    copy = shutil.copytree(project.path, tmp_path_factory.mktemp("other") / "copy")
    project.cli("rewind", "--root", str(copy), "verify", "1")
    assert (builds(copy), builds(project)) == (["build"], ["build", "docs/build"])


def test_a_bundle_keeps_the_folder_and_paths_from_the_root(project):
    fail_in_docs(project, f"rm -r build && test -e {project.path}/build/results")
    rewind(project, "export-shared", "--include-unverified")
    shutil.rmtree(project / ".rewind")
    rewind(project, "import-shared", "shared-recovery.json")
    rewind(project, "verify", "1", "--yes")
    assert builds(project) == ["build"]


@pytest.mark.parametrize("clone", [None, "/home/zoe/app"])
def test_an_older_event_is_placed_by_its_absolute_path(project, clone):
    top = clone or project.path
    failed(Journal(), 1, cwd=f"{top}/docs", git={"gitDir": f"{top}/.git"}).write(project)
    rewind(project, "recover", "1", "--verify-cmd", "rm -r build")
    rewind(project, "verify", "1")
    assert builds(project) == ["build"]


@pytest.mark.parametrize(
    ("place", "complaint"),
    [
        ({"folder": "removed"}, "which is gone"),
        ({"folder": ".."}, "outside the project"),
        ({"folder": "link"}, "outside the project"),
        ({"cwd": "/home/zoe/app"}, "outside the project"),
    ],
)
def test_a_folder_that_is_gone_or_outside_runs_nothing(project, place, complaint):
    (project / "link").symlink_to(project.path.parent)
    failed(Journal(), 1, **{"cwd": ""} | place).write(project)
    rewind(project, "recover", "1", "--verify-cmd", "echo ran")
    refused = project.cli("rewind", "verify", "1", code=2)
    assert complaint in refused.stderr and not refused.stdout
