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


def test_pwd_names_the_folder_of_the_verify_command(project):
    fail_in_docs(project, "printenv PWD")
    verified = project.cli("rewind", "verify", "1", cwd="build", env={"PWD": project / "build"})
    assert verified.stdout.splitlines()[0] == str(project / "docs")


def test_one_failure_in_two_folders_is_not_confused(project):
    project.write("docs/ok", "")
    fail_in_docs(project, "test -e ok")
    rewind(project, "verify", "1")
    again = project.cli("rewind", "run", "false", cwd="build", code=1)
    assert "verified fix in docs (incident 1" in again.stderr
    rewind(project, "recover", "2", "--change=Clean", "--verify-cmd", "test -e ok")
    rewind(project, "verify", "2", code=1)
    shown = rewind(project, "show", "2").stdout
    assert "Same failure in docs" in shown and "DIVERGENT_EVIDENCE" in shown

    rewind(project, "export-shared", "--include-unverified")
    assert rewind(project, "import-shared", "--json").json["importedCount"] == 0
    shutil.rmtree(project / ".rewind")
    assert rewind(project, "import-shared", "--json").json["importedCount"] == 2
    assert f"{project / 'build'}\n" in rewind(project, "show", "2").stdout


def test_a_command_that_passes_in_only_one_folder_is_not_flaky(project):
    project.cli("rewind", "run", "test", "-e", "ok", cwd="build", code=1)
    project.cli("rewind", "run", "test", "-e", "ok", cwd="docs", code=1)
    project.write("docs/ok", "")
    rewind(project, "recover", "2", "--verify-cmd", "test -e ok")
    rewind(project, "verify", "2")
    assert "LIKELY_FLAKY" not in rewind(project, "patterns").stdout


def test_a_failure_outside_the_project_is_verified_only_from_its_own_folder(project):
    start = ("rewind", "--root", str(project / "build"))
    recorded = project.cli(*start, "run", "false", cwd="docs", code=1)
    assert f"next: {' '.join(start)} recover 1" in recorded.stderr
    proposed = project.cli(*start, "recover", "1", "--verify-cmd", "rm -r build", cwd="docs")
    assert f"next: {' '.join(start)} verify 1" in proposed.stdout
    assert "outside the project" in project.cli(*start, "verify", "1", code=2).stderr
    project.cli(*start, "verify", "1", cwd="docs")
    assert builds(project) == ["build"]


def test_a_failure_in_a_nested_repository_has_that_repositorys_branch(project):
    rewind(project, "run", "false", code=1)
    project.git("init", "--initial-branch=inner", "docs")
    project.cli("rewind", "run", "false", cwd="docs", code=1)
    assert rewind(project, "show", "2", "--json").json["data"]["git"]["branch"] == "inner"
