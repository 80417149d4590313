"""The kinds of repository, index and commit that people really have."""

import os
import sys

import pytest

from golden_hooks.common.errors import GitError
from golden_hooks.git.hooks import hook_script
from golden_hooks.git.repository import Repository
from tests.guard.project import CONFIG, Project
from tests.programs import needs
from tests.support import PROJECT, Repo

REPORT = "pkg/.golden/report/output.txt"


def pinned(path, *flags):
    """Guarded files at the top, and a baseline in a `.golden/` of its own under pkg/."""
    project = Project.guarded(path, *flags)
    project.write_baseline("report", "total 1\n", "cat data.txt", home="pkg")
    project.commit(files={"pkg/data.txt": "total 1\n", "docs/page.txt": "words\n"})
    return project


def install_hook(repo):
    hook = repo.path / repo.git("rev-parse", "--git-path", "hooks/pre-commit")
    hook.parent.mkdir(exist_ok=True)
    hook.write_text("#!/bin/sh\nexec golden-hooks hook pre-commit\n")
    hook.chmod(0o755)


def linked_worktree(origin, path):
    origin.git("worktree", "add", "--quiet", "-b", "linked", path)
    return Repo(path)


def submodule(origin, path):
    outer = Repo.create(path)
    outer.git("submodule", "add", "--quiet", origin.path.as_uri(), "inner")
    return Repo(path / "inner")


def split_index(origin, path):
    clone = origin.clone(path, "--config", "core.splitIndex=true")
    clone.git("update-index", "--split-index")
    return clone


def sparse_index(origin, path):
    clone = origin.clone(path)
    clone.git("sparse-checkout", "set", "--sparse-index", "pkg")
    return clone


def partial(kind):
    def clone(origin, path):
        origin.git("config", "uploadpack.allowFilter", "true")
        return origin.clone(path, f"--filter={kind}")

    return clone


def created_with(flag):
    def create(origin, path):
        if origin.run("git", "init", flag, path.with_name("probe"), code=None).returncode:
            pytest.skip(f"this git has no {flag}")
        return pinned(path, flag)

    return create


KINDS = {
    "linked worktree": linked_worktree,
    "submodule": submodule,
    "split index": split_index,
    "sparse index": sparse_index,
    "shallow": lambda origin, path: origin.clone(path, "--depth=1"),
    "blobless": partial("blob:none"),
    "treeless": partial("tree:0"),
    "sha256": created_with("--object-format=sha256"),
    "reftable": created_with("--ref-format=reftable"),
}


@pytest.mark.parametrize("kind", KINDS)
def test_the_main_job(tmp_path, monkeypatch, kind):
    if kind == "reftable":  # It needs git 2.45, which .ci/programs installs.
        monkeypatch.setenv("PATH", str(PROJECT / ".tools/languages/bin"), prepend=os.pathsep)
    repo = KINDS[kind](pinned(tmp_path / "origin"), tmp_path / "repo")
    install_hook(repo)
    commit = ("git", "commit", "--all", "--message", "change")
    repo.write("pkg/data.txt", "total 2\n")
    assert "baseline-drift" in repo.run(*commit, code=1).output
    repo.cli("check", "--update", cwd="pkg")
    refusal = repo.run(*commit, code=1).output
    assert "unmarked-update" in refusal
    (command,) = (line for line in refusal.splitlines() if " approve " in line)
    repo.run("sh", "-c", command.replace("WHY IT CHANGED", "intended"), cwd="pkg")
    repo.run(*commit)
    report = repo.verify("--base", "HEAD^", "--all")
    assert REPORT in [finding["path"] for finding in report.findings("marked-update")]
    assert report.json["checked"]["baselines"] == 1


@pytest.mark.parametrize("kind", ["shallow", "linked worktree", "submodule"])
@pytest.mark.parametrize("is_moved", [False, True])
def test_gits_own_files_are_found_where_git_says(tmp_path, monkeypatch, kind, is_moved):
    repo = KINDS[kind](pinned(tmp_path / "origin"), tmp_path / "repo")
    (tmp_path / "link").symlink_to(repo / "pkg")
    monkeypatch.chdir(tmp_path / "link")
    if is_moved:
        objects = repo / repo.git("rev-parse", "--git-path", "objects")
        monkeypatch.setenv("GIT_OBJECT_DIRECTORY", str(objects.rename(tmp_path / "objects")))
        monkeypatch.setenv("GIT_INDEX_FILE", "other-index")
    with Repository.discover(tmp_path / "link") as opened:
        found = {
            "index": opened.index_file,
            "objects": opened.object_folder,
            "config": os.path.join(opened.common_dir, "config"),
            "MERGE_MSG": opened.git_path("MERGE_MSG"),
        }
    assert found == {name: str(repo / repo.git("rev-parse", "--git-path", name)) for name in found}


def test_no_place_for_the_hooks_is_made_up_when_git_fails(repo):
    with Repository.discover(repo.path) as opened, pytest.raises(GitError, match="bad config"):
        repo.write(".git/config", "[unfinished")
        hook_script(opened, "pre-commit")


def test_commit_of_one_path_is_judged_alone(tmp_path):
    repo = pinned(tmp_path)
    install_hook(repo)
    repo.edit("a.golden", 3)
    repo.approve("a.golden")
    repo.write("code.txt", "v2\n")
    assert "unmarked-update" in repo.run("git", "commit", "-m", "x", "a.golden", code=1).output
    repo.git("commit", "-m", "x", "code.txt")


def test_the_index_is_judged_whatever_the_work_tree_holds(tmp_path):
    repo = pinned(tmp_path)
    repo.write("pkg/data.txt", "bad\n")
    repo.git("add", "--all")
    repo.write("pkg/data.txt", "total 1\n")
    state = repo.state()
    report = repo.verify("--staged", code=1)
    assert report.errors == [("baseline-drift", REPORT)]
    assert any("temporary export" in note for note in report.json["notes"])
    repo.verify()
    assert repo.state() == state
    repo.git("add", "--all")
    repo.write("pkg/data.txt", "bad\n")
    repo.verify("--staged")


def test_assume_unchanged_cannot_hide_the_indexed_version(tmp_path):
    repo = pinned(tmp_path)
    repo.commit(files={"pkg/data.txt": "bad\n"})
    repo.git("update-index", "--assume-unchanged", "pkg/data.txt")
    repo.write("pkg/data.txt", "total 1\n")
    assert repo.verify("--staged", code=1).errors == [("baseline-drift", REPORT)]


def test_a_file_removed_only_from_the_index_is_gone(tmp_path):
    repo = pinned(tmp_path)
    repo.git("rm", "--quiet", "--cached", "pkg/data.txt", "a.golden")
    assert len(repo.verify("--staged", code=1).errors) == 2
    repo.cli("approve", "a.golden", "--reason", "no longer tracked")
    assert repo.verify("--staged", code=1).errors == [("baseline-drift", REPORT)]


def test_an_export_has_ignored_paths_and_submodules(tmp_path):
    library = Repo.create(tmp_path / "library")
    library.commit(files={"part.txt": "library\n"})
    repo = Project.create(tmp_path / "repo")
    repo.git("submodule", "add", "--quiet", library.path.as_uri(), "lib")
    repo.write_baseline("both", "library\nmodule\n", "cat lib/part.txt node_modules/m.txt")
    repo.commit(files={".gitignore": "node_modules/\n", "node_modules/m.txt": "module\n"})
    repo.write("lib/part.txt", "edited, not committed\n")
    assert any("export" in note for note in repo.verify("--staged").json["notes"])


def test_another_commit_is_judged_without_checking_it_out(tmp_path):
    repo = pinned(tmp_path)
    repo.branch("work")
    repo.commit(files={"pkg/data.txt": "bad\n"})
    repo.switch("main")
    report = repo.verify("--base", "main", "--head", "work", code=1)
    assert report.errors == [("baseline-drift", REPORT)]


def test_intent_to_add_is_not_part_of_the_commit(tmp_path):
    repo = pinned(tmp_path)
    repo.write_baseline("later", "x\n")
    repo.git("add", "--intent-to-add", ".")
    assert repo.verify("--staged", "--all").json["checked"]["baselines"] == 1


def test_autocrlf_is_no_rewrite_and_an_approval_binds_what_git_stores(tmp_path):
    origin = Project.guarded(tmp_path / "origin")
    repo = origin.clone(tmp_path / "repo", "--config", "core.autocrlf=true")
    assert "\r\n" in repo.read(CONFIG)
    repo.write("a.golden", repo.read("a.golden"))
    assert repo.verify().findings() == []
    repo.write("a.golden", "other\r\n")
    repo.cli("approve", "a.golden", "--reason", "intended")
    repo.commit()
    assert repo.verify("--base", "HEAD^").findings("marked-update")


@needs("git-lfs")
def test_files_in_lfs(tmp_path):
    repo = Project.guarded(tmp_path)
    repo.git("lfs", "install", "--local", "--skip-repo")
    repo.commit(files={".gitattributes": "*.png.golden filter=lfs -text\n", "x.png.golden": b"\0a"})
    assert repo.verify().findings() == []
    repo.write("x.png.golden", b"\0b")
    assert repo.verify(code=1).errors == [("unmarked-update", "x.png.golden")]
    repo.approve("x.png.golden")
    assert repo.rules() == ["marked-update"]


def test_missing_history_names_the_fetch_that_fixes_it(tmp_path):
    origin = Project.guarded(tmp_path / "origin")
    origin.branch("work")
    origin.edit("a.golden", 3)
    origin.commit()
    for number, flag in enumerate(("--single-branch", "--no-single-branch")):
        clone = origin.clone(tmp_path / f"clone{number}", "--depth=1", flag)
        error = clone.refuses("verify", "--base", "origin/main")
        clone.run("sh", "-c", error.partition("run: ")[2])
        assert clone.verify("--base", "origin/main", code=1).errors


def test_a_revert_in_a_shallow_clone_asks_for_history(tmp_path):
    origin = Project.guarded(tmp_path / "origin")
    origin.update("a.golden", 3)
    origin.git("revert", "HEAD")
    clone = origin.clone(tmp_path / "clone", "--depth=2")
    assert "git fetch --unshallow" in clone.refuses("verify", "--base", "HEAD^")
    assert "git fetch --unshallow" in clone.cli("log").stdout


def test_a_command_cannot_reach_the_repository_through_git_variables(tmp_path):
    origin = Project.guarded(tmp_path / "origin")
    scratch = "cd $(mktemp -d) && git init -q && touch x && git add x && git commit -qm x"
    origin.write_baseline("nested", "1\n", f"{scratch} && git rev-list --count HEAD && rm -rf $PWD")
    origin.commit()
    repo = linked_worktree(origin, tmp_path / "linked")
    install_hook(repo)
    repo.write("code.txt", "v2\n")
    repo.git("commit", "--all", "--message", "mine")
    assert repo.git("log", "--format=%s", "main..") == "mine"
    assert origin.git("config", "core.bare") == "false"


def test_one_revert_within_a_shallow_clone_does_not_hide_another_beyond_it(tmp_path):
    origin = Project.guarded(tmp_path / "origin")
    older, newer = origin.update("a.golden", 3), origin.update("b.golden", 3)
    origin.git("revert", newer, older)
    clone = origin.clone(tmp_path / "clone", "--depth=4")
    assert "git fetch --unshallow" in clone.refuses("verify", "--base", "HEAD^^")


@pytest.mark.parametrize("link", ["variable", "project.pth", "__editable___project_finder.py"])
def test_an_export_runs_its_own_copy_of_an_editable_install(tmp_path, link):
    repo = Project.create(tmp_path)
    repo.run(sys.executable, "-m", "venv", "--without-pip", ".venv")
    (site,) = (repo / ".venv").glob("lib/*/site-packages")
    texts = {"project.pth": f"{repo / 'src'}\n", "variable": ""}
    (site / link).write_text(texts.get(link, f"MAPPING = {{'app': '{repo / 'src/app'}'}}"))
    repo.write_baseline("report", "good\n", ".venv/bin/python -B -m app")
    repo.commit(files={".gitignore": ".venv/\n", "src/app.py": "print('bad')\n"})
    repo.write("src/app.py", "print('good')\n")
    env = {"PYTHONPATH": repo / "src"} if link == "variable" else {}
    report = repo.verify("--staged", code=1, env=env)
    assert "+bad" in report.findings("baseline-drift")[0]["diff"]
    assert "src/app.py differs on disk" in report.json["notes"][0]


def test_an_export_has_its_own_workspace_packages(tmp_path):
    repo = Project.create(tmp_path)
    repo.write("node_modules/other/index.js", "other\n")
    (repo / "node_modules/@shop").mkdir()
    (repo / "node_modules/@shop/lib").symlink_to("../../packages/lib")
    command = "cat node_modules/@shop/lib/index.js node_modules/other/index.js"
    repo.write_baseline("report", "good\nother\n", command)
    repo.commit(files={".gitignore": "node_modules\n", "packages/lib/index.js": "bad\n"})
    repo.write("packages/lib/index.js", "good\n")
    (drift,) = repo.verify("--staged", code=1).findings()
    assert [row.split()[1] for row in drift["diff"].splitlines()] == ["-good", "+bad"]
