"""`hook pre-receive`, and `verify` in a bare repository, driven by real pushes."""

import shlex
import shutil

import pytest

import golden_hooks
from tests.guard.project import CONFIG, GUARD, Project
from tests.support import Repo, baseline_files, path_without_golden_hooks

RELEASES = f'main_lines = ["release/*"]\n{GUARD}'


class Pusher(Project):
    @classmethod
    def with_server(cls, path, *flags):
        """The server has the hook, and no commit yet."""
        work = cls.guarded(path / "work", *flags, config=RELEASES)
        work.server = Repo.create(path / "server.git", "--bare", *flags)
        # The server's PATH lacks the product, whose own path must not reach a hint.
        hook = f"""\
#!/bin/sh
PATH={shlex.quote(path_without_golden_hooks())}
exec {shlex.quote(shutil.which("golden-hooks"))} hook pre-receive
"""
        work.server.write("hooks/pre-receive", hook).chmod(0o755)
        work.git("remote", "add", "origin", work.server.path)
        return work

    def push(self, *refs):
        return self.run("git", "push", "origin", *refs).stderr

    def refused(self, *refs):
        before = self.server.state()
        said = self.run("git", "push", "origin", *refs, code=1).stderr
        assert "pre-receive hook declined" in said and "Traceback" not in said
        assert self.server.state() == before
        return said

    def follow_refusal(self, said):
        (command,) = (line for line in said.splitlines() if "golden-hooks approve" in line)
        command = command.removeprefix("remote:").strip()
        assert command.startswith("golden-hooks ")
        self.follow(command)
        return self.commit("approve")


@pytest.fixture
def work(tmp_path):
    work = Pusher.with_server(tmp_path)
    work.push("main")
    return work


def test_a_main_line_takes_a_rewrite_only_with_its_marker_and_keeps_it(tmp_path):
    work = Pusher.with_server(tmp_path, "--object-format=sha256")
    assert "from its first commit" in work.push("main")
    work.edit("a.golden", 3)
    work.commit()
    assert "2 refs outside the main lines" in work.push("main:topic", "main:refs/tags/v1")
    work.follow_refusal(work.refused("main"))
    assert "intended" in work.push("main", ":topic")

    work.git("reset", "--quiet", "--hard", "HEAD~2")
    work.commit("other", {"code.txt": "v2\n"})
    work.follow_refusal(work.refused("--force", "main"))
    work.push("--force", "main")


def test_a_push_neither_narrows_its_guard_nor_runs_a_command(work, tmp_path):
    start = work.git("rev-parse", "HEAD")
    work.push("main:refs/heads/release/1")
    work.edit("a.golden", 3)
    work.write(CONFIG, '[guard]\npaths = ["b.golden"]\nexclude = ["a.golden"]\n')
    work.approve(CONFIG)
    work.commit()
    assert "a.golden" in work.refused("main")
    assert "a.golden" in work.refused("main:release/1")

    work.git("reset", "--quiet", "--hard", start)
    work.commit("spy", baseline_files("spy", "x\n", f"touch {tmp_path / 'ran'}; echo x"))
    assert "not checked: baselines" in work.push("main")
    assert not (tmp_path / "ran").exists()


def test_new_deleted_and_symbolic_main_lines(work):
    work.server.git("symbolic-ref", "refs/heads/master", "refs/heads/main")
    work.edit("a.golden", 3)
    work.commit()
    assert "a.golden" in work.refused("main:master")
    work.follow_refusal(work.refused("main:refs/heads/release/2"))
    work.push("main:refs/heads/release/2")
    assert "the push deletes release/2, which is a main line" in work.refused(":release/2")


def test_the_markers_that_a_push_pruned_still_count(work):
    work.update("a.golden", 3)
    work.remove(".golden/.updates")
    work.commit("prune")
    work.push("main")


def test_a_server_that_cannot_tell_its_main_lines_says_so(work):
    work.server.git("branch", "--move", "main", "trunk")
    work.server.git("symbolic-ref", "HEAD", "refs/heads/main")
    work.commit()
    assert "git symbolic-ref HEAD refs/heads/trunk" in work.refused("main:trunk")
    assert "no ref update" in work.server.refuses("hook", "pre-receive")
    assert "not a ref update" in work.server.refuses("hook", "pre-receive", stdin="-a -b main\n")


def test_verify_judges_a_range_of_a_bare_repository(tmp_path):
    work = Project.guarded(tmp_path / "work")
    start = work.commit("pin", baseline_files("code", "v1\n", "cat code.txt"))
    approved = work.update("a.golden", 3)
    work.git("reset", "--quiet", "--hard", start)
    work.commit("drift", {"code.txt": "v2\n"})
    work.git("branch", "replaced", approved)
    bare = work.clone(tmp_path / "bare.git", "--bare")
    before = bare.state()

    drift = ("baseline-drift", ".golden/code/output.txt")
    result = bare.verify("--all", "--from", "replaced", code=1)
    assert sorted(result.errors) == [drift, ("unmarked-update", "a.golden")]
    assert any("the repository is bare" in note for note in result.json["notes"])
    report = golden_hooks.verify(bare.path, base="replaced", everything=True)
    assert [(found.rule, found.path) for found in report.findings] == [drift]
    assert bare.state() == before
    assert "--base or --from" in bare.refuses("verify")
    assert "exclude each other" in work.refuses("verify", "--from", start, "--base", start)


def test_a_bare_repository_converts_files_as_a_clone_does(tmp_path):
    work = Project.guarded(tmp_path / "work")
    work.commit(files={"data/.gitattributes": "*.csv text eol=crlf\n", "data/a.csv": "1\r\n"})
    work.cli("freeze", "table", "--file", "data/a.csv")
    work.commit("pin")
    bare = work.clone(tmp_path / "shop.git", "--bare")
    before = bare.state()
    report = golden_hooks.verify(bare.path, base="HEAD~", everything=True)
    assert (report.findings, report.checked["baselines"]) == ((), 1)
    assert report.revisions[0] == "shop" and bare.state() == before
