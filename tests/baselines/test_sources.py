import os

import pytest

from tests.baselines.helpers import by_baseline, output_of, verify
from tests.programs import needs
from tests.support import Repo


def test_an_ignored_source_is_read_from_disk_and_an_untracked_one_is_not(repo):
    repo.write_baseline("built", "a\n", file="dist/out")
    repo.commit(files={".gitignore": "dist/\n", "dist/out": "a\n"})
    notes = verify(repo, "--staged").json["notes"]
    assert notes[0] == "dist/out is ignored by git and was read from disk"
    repo.write("dist/out", "b\n")
    repo.write("forgotten", "a\n")
    repo.write_baseline("new", "a\n", file="forgotten")
    repo.git("add", ".golden")
    result = verify(repo, "--staged", code=1)
    assert by_baseline(result) == {"built": "baseline-drift", "new": "source-missing"}
    assert "is not in the commit" in result.findings("source-missing")[0]["message"]


def test_a_source_outside_is_read_only_with_the_users_say(repo, folder):
    secret = folder.write("secret", "hunter2\n")
    os.symlink(secret, repo / "link")
    os.symlink("..", repo / "up")
    sources = {"abs": str(secret), "dots": "../folder/secret", "link": "link", "git": ".git/HEAD"}
    for name, file in (sources | {"up": "up/folder/secret"}).items():
        repo.write_baseline(name, "a\n", file=file)
    repo.write_baseline("dir", "a\n", mode="dir", file="up/folder")
    repo.commit(files={".gitignore": "HEAD\n"})
    result = verify(repo, code=1)
    assert [rule for rule, _ in result.errors] == ["source-outside"] * 6
    checked = repo.cli("check", code=2)
    assert checked.stderr.count("is outside the repository") == 6
    assert "hunter2" not in result.output + checked.output
    assert len(verify(repo, "--allow-outside", code=1).findings("baseline-drift")) == 6

    repo.remove(".golden")
    repo.cli("freeze", "mine", "--file", secret, "--allow-outside")
    assert repo.git("config", "golden-hooks.allowOutside") == str(secret)
    repo.cli("check")
    assert "outside the repository and was read from disk" in verify(repo).json["notes"][0]


def test_links_and_submodules_are_followed_as_the_commit_has_them(repo, tmp_path):
    library = Repo.create(tmp_path / "library")
    library.commit(files={"data": "a\n"})
    repo.git("submodule", "add", library.path, "lib")
    os.symlink("v1", repo / "current")
    os.symlink("loop", repo / "loop")
    for name, file in {"link": "current/data", "sub": "lib/data"}.items():
        repo.write_baseline(name, "a\n", file=file, inputs=["other"])
    repo.write_baseline("loop", "a\n", file="loop")
    repo.commit(files={"v1/data": "a\n", "other": ""})
    repo.write("lib/data", "b\n")
    repo.write("v1/data", "b\n")
    assert by_baseline(verify(repo, "--staged", code=1)) == {"loop": "source-missing"}
    repo.git("commit", "--all", "--message", "b", cwd="lib")
    repo.git("add", "--all")
    assert len(verify(repo, "--staged", code=1).findings("baseline-drift")) == 2


@pytest.mark.parametrize("ignored", ["*.log", "out/*"])
def test_a_folder_is_pinned_with_added_and_missing_files(repo, ignored):
    files = {"out/a.txt": "1\n", "out/deep/b.bin": "\0", "out/gone": "", "out/x.log": "noise"}
    repo.commit(files={".gitignore": ignored, **files})
    os.symlink("a.txt", repo / "out/link")
    frozen = repo.cli("freeze", "site", "--dir", "out/")
    assert ("1 git-ignored file" in frozen.stderr) == (ignored == "*.log")
    assert (b"noise" in output_of(repo, "site")) == (ignored != "*.log")
    repo.git("add", "--all")
    assert verify(repo, "--staged").json["checked"]["baselines"] == 1

    repo.remove("out/gone")
    repo.commit(files={"out/deep/b.bin": "\0\0", "out/new": ""})
    summary = "changed: deep/b.bin; added: new; missing: gone"
    assert summary in verify(repo, "--base", "HEAD~", code=1).findings()[0]["message"]
    assert summary in repo.cli("check", code=1).stderr
    repo.cli("check", "--update")
    verify(repo)


@needs("git-lfs")
def test_baselines_and_sources_may_live_in_lfs(repo):
    repo.git("lfs", "install", "--local", "--skip-repo")
    repo.write(".gitattributes", "*.txt filter=lfs -text\n")
    repo.write_baseline("big", "a\n", file="data.txt")
    repo.commit(files={"data.txt": "a\n"})
    assert repo.git("show", "HEAD:.golden/big/output.txt").startswith("version ")
    verify(repo, "--all")
    repo.commit(files={"data.txt": "b\n"})
    assert "+b" in verify(repo, "--base", "HEAD~", code=1).findings()[0]["diff"]
