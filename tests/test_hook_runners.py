"""The real pre-commit and prek, installing this repository as a hook source."""

import json
import os
import sys

import pytest

from golden_hooks.common.environment import PLACEHOLDER_REASON
from tests.guard.project import CONFIG, GUARD, Project
from tests.support import PROJECT, SCRIPTS, Folder, Repo, path_without_golden_hooks

REPORT = "import sys\nprint('total', open('vat.txt').read().strip())\nprint(sys.prefix)\n"


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    """The project as it is on disk, committed."""
    copy = Repo.create(tmp_path_factory.mktemp("source"))
    copy.copy_in(PROJECT / "golden_hooks", "golden_hooks")
    names = ("pyproject.toml", "README.md", "LICENSE", ".gitignore", ".pre-commit-hooks.yaml")
    copy.commit(files={name: (PROJECT / name).read_bytes() for name in names})
    return copy


@pytest.fixture(scope="module")
def users_python(tmp_path_factory):
    """An activated virtual environment without golden-hooks."""
    place = Folder(tmp_path_factory.mktemp("user"))
    place.run(sys.executable, "-m", "venv", "--without-pip", "venv")
    return place / "venv"


@pytest.fixture(scope="module")
def caches(tmp_path_factory):
    return tmp_path_factory.mktemp("caches")


@pytest.fixture(params=["pre-commit", "prek"])
def runner(request):
    return SCRIPTS / request.param


@pytest.fixture
def use(runner, source, users_python, caches, monkeypatch):
    """Installs hooks in a repository, with golden-hooks nowhere on PATH."""
    monkeypatch.setenv("PATH", path_without_golden_hooks())
    monkeypatch.setenv("PATH", str(users_python / "bin"), prepend=os.pathsep)
    monkeypatch.setenv("VIRTUAL_ENV", str(users_python))
    monkeypatch.setenv("PRE_COMMIT_HOME", str(caches / "pre-commit"))
    monkeypatch.setenv("PREK_HOME", str(caches / "prek"))
    # prek installs with uv, and would otherwise download it and a Python.
    (caches / "bin").mkdir(exist_ok=True)
    if not (caches / "bin/uv").exists():
        (caches / "bin/uv").symlink_to(SCRIPTS / "uv")
    monkeypatch.setenv("PATH", os.environ["PATH"] + os.pathsep + str(caches / "bin"))
    monkeypatch.setenv("UV_NATIVE_TLS", "1")
    monkeypatch.setenv("PIP_COMPILE", "0")  # Most of what pip installs is never imported.

    def install(repo, *hook_ids, stages=("pre-commit",), **settings):
        entry = {"repo": str(source.path), "rev": source.git("rev-parse", "HEAD")}
        config = {"repos": [entry | {"hooks": [{"id": name} for name in hook_ids]}], **settings}
        repo.commit(files={".pre-commit-config.yaml": json.dumps(config)})
        repo.run(runner, "install", *(f"--hook-type={stage}" for stage in stages))

    return install


def refusal(repo, *args):
    return repo.run("git", "commit", "--message", "change", *args, code=1).output


def test_drift_then_an_unmarked_update_are_refused_until_approved(repo, use, users_python):
    repo.write("report.py", REPORT)
    repo.write("vat.txt", "19\n")
    repo.cli("freeze", "report", "--cmd", 'python report.py; echo "$VIRTUAL_ENV $GIT_INDEX_FILE"')
    assert str(users_python) in repo.read(".golden/report/output.txt")
    use(repo, "golden-hooks")
    repo.commit(files={"notes.txt": "the user's Python gives the same output under the hook\n"})

    repo.write("vat.txt", "21\n")
    drift = refusal(repo, "--all")
    assert "baseline-drift" in drift
    assert "+total 21" in drift
    repo.cli("check", "--update")
    unmarked = refusal(repo, "--all")
    assert "unmarked-update" in unmarked
    assert "+total 21" in unmarked
    (command,) = (line for line in unmarked.splitlines() if " approve " in line)
    repo.run("sh", "-c", command.replace(PLACEHOLDER_REASON, "intended"))
    repo.git("commit", "--all", "--message", "change")
    assert ".golden/.updates/" in repo.git("show", "--name-only")


def test_each_part_has_a_hook_and_a_deletion_alone_runs_it(tmp_path, use):
    repo = Project.create(tmp_path)
    repo.write_baseline("report", "x\n", "echo x")
    use(repo, "golden-baselines", "golden-markers", "rewind-ledger")
    repo.git("rm", "--quiet", "-r", ".golden/report")
    output = refusal(repo)
    verdicts = [line.rpartition(".")[2] for line in output.splitlines() if "....." in line]
    assert verdicts == ["Passed", "Failed", "Passed"]
    assert "was deleted with no update marker" in output


def test_unstaged_edits_do_not_save_a_bad_index(tmp_path, use):
    repo = Project.create(tmp_path)
    repo.write_baseline("report", "good\n", "cat data.txt")
    repo.write("data.txt", "good\n")
    use(repo, "golden-hooks")
    repo.write("data.txt", "bad\n")
    repo.git("add", "data.txt")
    repo.write("data.txt", "good\n")
    assert "baseline-drift" in refusal(repo)
    assert repo.read("data.txt") == "good\n"


def test_running_by_hand_never_passes_on_nothing(tmp_path, use, runner):
    repo = Project.guarded(tmp_path)
    repo.write_baseline("report", "old\n", "echo new")
    use(repo, "golden-hooks", stages=("post-merge",))
    assert "baseline-drift" in repo.run(runner, "run", "--all-files", code=1).output
    repo.commit(files={"a.golden": "rewritten\n"})
    ranged = repo.run(runner, "run", "--from-ref", "HEAD^", "--to-ref", "HEAD", code=1)
    assert "unmarked-update" in ranged.output


@pytest.mark.parametrize("settings", [{}, {"files": "^src/"}])
def test_trailers_are_judged_at_commit_msg(tmp_path, use, settings):
    repo = Project.guarded(tmp_path, config=GUARD + 'markers = ["file", "trailer"]\n')
    use(repo, "golden-hooks", "golden-trailer", stages=("pre-commit", "commit-msg"), **settings)
    repo.edit("a.golden", 3)
    assert "unmarked-update" in refusal(repo, "--all")
    repo.git("commit", "--all", "--message", "Fix\n\nGolden-Update: a.golden: intended")
    assert repo.rules("HEAD^") == ["marked-update"]


def test_a_push_is_judged_as_a_whole(tmp_path, use):
    remote = Repo.create(tmp_path / "remote", "--bare")
    repo = Project.guarded(tmp_path / "repo")
    repo.git("remote", "add", "origin", remote.path)
    use(repo, "golden-hooks-push", stages=("pre-push",))
    repo.git("push", "origin", "main")
    for branch in ("work", "main"):
        repo.git("checkout", "--quiet", "-B", branch, "origin/main")
        repo.commit(files={"a.golden": "rewritten\n"})
        repo.commit(files={"code.txt": "v2\n"})
        output = repo.run("git", "push", "origin", branch, code=1).output
        (command,) = (line for line in output.splitlines() if " approve " in line)
        repo.run("sh", "-c", command.replace(PLACEHOLDER_REASON, "intended"))
        repo.commit()
        repo.git("push", "origin", branch)
    assert CONFIG in remote.git("ls-tree", "-r", "work")


def test_a_resealed_ledger_is_refused_at_its_line(repo, use, fixtures):
    repo.copy_in(fixtures / "rewind/ledgers/lifecycle/ledger", ".rewind")
    use(repo, "rewind-ledger")
    repo.copy_in(fixtures / "rewind/ledgers/resealed-new-checkpoint/ledger", ".rewind")
    assert "ledger-rewritten .rewind/journal.jsonl:4" in refusal(repo, "--all")


def test_the_manual_stage_runs_whatever_python_the_project_names(tmp_path, use, runner):
    repo = Project.guarded(tmp_path)
    use(repo, "golden-hooks", default_language_version={"python": "python3.9"})
    repo.write("a.golden", "rewritten\n")
    repo.git("add", "--all")
    assert "unmarked-update" in repo.run(runner, "run", "--hook-stage", "manual", code=1).output
