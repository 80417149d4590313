"""`backtest` on one history that has a case of everything that it reports."""

import random

import pytest

from golden_hooks.backtest.one_commit import commit_report
from golden_hooks.backtest.outcomes import outcomes
from golden_hooks.backtest.replay import Replay
from golden_hooks.common.errors import ConfigError
from golden_hooks.expectations.inline import patterns
from golden_hooks.git.rawdiff import tree_changes
from golden_hooks.git.repository import Repository
from golden_hooks.git.snapshot import Snapshot
from golden_hooks.git.trees import SuccessiveTrees, Trees
from golden_hooks.options import Options
from tests.support import Repo

FLAKY, MOVED = "testdata/flaky.golden", "testdata/moved.golden"
INLINE = "it('adds', () => { expect(add()).toMatchInlineSnapshot(`%d`) })\n"


def pages(text):
    return {f"testdata/p{number}.golden": f"page {number}\n{text}\n" for number in range(12)}


@pytest.fixture(scope="module")
def history(tmp_path_factory):
    repo = Repo.create(tmp_path_factory.mktemp("history"))
    repo.ids = {}

    def commit(name, files=None):
        repo.commit(name, files)
        repo.ids[name] = repo.git("rev-parse", "HEAD")

    order = "the first order of a long list\n"
    commit("start", {**pages("old"), FLAKY: order, "a.test.js": INLINE % 1, "own/x.dat": "1\n"})
    commit("blanket \x1b[31m", pages("new"))
    commit("flip", {FLAKY: order.replace("first", "second")})
    commit("flop", {FLAKY: order})
    repo.git("mv", FLAKY, MOVED)
    commit("move")
    commit("flip again", {MOVED: order.replace("first", "second")})
    commit("mend", {"testdata/p3.golden": "page 3\nold\n"})
    commit("free", {"testdata/new.golden": "new\n", "own/x.dat": "2\n"})
    commit("grow", {"testdata/new.golden": "new\nmore\n"})
    repo.git("checkout", "-qb", "topic")
    commit("draft", {"a.test.js": INLINE % 2})
    commit("final", {"a.test.js": INLINE % 3})
    repo.git("checkout", "-q", "-")
    repo.git("merge", "-q", "--no-ff", "-m", "merge", "topic")
    repo.ids["merge"] = repo.git("rev-parse", "HEAD")
    return repo


def described(repo, groups):
    names = {oid: name for name, oid in repo.ids.items()}
    return [
        ([one["path"] for one in group["expectations"]], [names[oid] for oid in group["commits"]])
        for group in groups
    ]


def test_it_counts_and_follows_values_and_changes_nothing(history):
    before = history.state()
    found = history.cli("backtest", "--format", "json").json
    assert history.state() == before
    assert (found["commits"], found["needed_marker"], found["shallow"]) == (10, 7, False)
    sizes = [(one["subject"].split()[0], one["rewrites"]) for one in found["updates"]]
    assert sizes[:3] == [("blanket", 12), ("merge", 1), ("grow", 1)]
    assert described(history, found["churning"]) == [([MOVED], ["flip", "flop", "flip again"])]
    assert described(history, found["flipping"]) == [([MOVED], ["flop", "flip again"])]
    slip = (["testdata/p3.golden"], ["blanket \x1b[31m", "mend"])
    assert described(history, found["changed_back"]) == [slip]
    assert [choice["commits"] for choice in found["spared"]] == [0, 1, 1]


def test_the_printed_command_writes_the_page_with_no_config(history, tmp_path):
    repo = history.clone(tmp_path / "clone")
    said = repo.cli("backtest", "--guard", "own/*.dat").stdout
    assert said.startswith("8 of the last 10 commits would have needed a marker.")
    assert "1 of 12 values: testdata/p3.golden" in said
    assert "\x1b" not in said
    command = next(line for line in said.splitlines() if history.ids["free"][:12] + ".html" in line)
    assert "Open in a browser" in repo.run("sh", "-c", command, cwd="own").stdout
    page = repo.read(f"own/{command.split()[-1]}")
    assert "x.dat" in page
    assert "golden-hooks approve" not in page
    report = repo.cli("backtest", "--show", history.ids["merge"]).stdout
    assert "snapshot 'adds 1' was rewritten" in report


def test_a_shallow_clone_is_judged_as_far_as_it_goes(history, tmp_path):
    history.run("git", "clone", "-q", "--depth=3", history.path.as_uri(), tmp_path / "clone")
    repo = Repo(tmp_path / "clone")
    said = repo.cli("backtest").stdout
    assert said.startswith("2 of the last 2 commits")
    assert "git fetch --unshallow" in said
    assert "lacks the parent" in repo.refuses("backtest", "--show", "HEAD~2")


def test_todays_config_and_past_markers_count_and_a_lost_file_is_no_pass(history, tmp_path):
    repo = history.clone(tmp_path / "clone")
    repo.commit(files={".golden/config.toml": '[guard]\ninline = false\nallow = ["added-lines"]\n'})
    repo.write(MOVED, "approved\n")
    repo.cli("approve", "--all", "--reason", "meant")
    repo.commit()
    found = repo.cli("backtest", "-n", "4", "--format", "json").json
    assert [update["approved"] for update in found["updates"]] == [True]
    assert not found["guarded"]["suggested"]
    lost = repo.git("rev-parse", f"HEAD:{MOVED}")
    (repo / f".git/objects/{lost[:2]}/{lost[2:]}").unlink()
    assert "1 commit could not be judged" in repo.cli("backtest", "-n", "4", code=2).stdout


def test_a_commit_on_which_a_pattern_fails_is_not_judged(repo, monkeypatch):
    monkeypatch.setattr(patterns, "SECONDS", 0.05)
    slow = "a" * 100_000 + "-1"
    section = "[[guard.sections]]\npaths = ['*.case']\npattern = '(?P<value>(?:\\w|\\w\\w?)+)\\d'"
    repo.commit(files={"a.case": "a1", ".golden/config.toml": f"[guard]\n{section}\n"})
    for files in ({"a.case": "b1"}, {"b.case": slow}, {"a.case": slow}, {"a.case": "c1"}):
        repo.commit(files=files)
    with Repository.discover(repo.path) as opened:
        replay = Replay(opened, Options())
        _, rewrite, *failed = outcomes(replay, replay.last_commits(5)[::-1])
        assert len(rewrite.rewrites) == 1 and len(failed) == 3
        assert all("ran for over" in one.error and not one.rewrites for one in failed)
        with pytest.raises(ConfigError, match=r"a\.case cannot be read"):
            commit_report(replay, "HEAD")


def test_a_past_trailer_counts_and_so_does_its_revert(repo):
    config = '[guard]\nmarkers = ["file", "trailer"]\n'
    repo.commit("start", {".golden/config.toml": config, FLAKY: "old\n"})
    repo.commit(f"update\n\nGolden-Update: {FLAKY}: meant", {FLAKY: "new\n"})
    repo.git("revert", "--no-edit", "HEAD")
    found = repo.cli("backtest", "--format", "json").json
    assert [update["approved"] for update in found["updates"]] == [True]


def test_bad_requests_name_their_cause(repo):
    assert "no commit yet" in repo.refuses("backtest")
    assert "--show" in repo.refuses("backtest", "--format", "html")
    repo.commit(files={"a": ""})
    assert "matches no file" in repo.refuses("backtest", "--guard", "typo/")
    repo.write(".golden/config.toml", '[guard]\npaths = ["typo/"]\n')
    assert "matches no file" in repo.refuses("backtest")


def test_a_patched_listing_is_the_one_that_git_gives(repo):
    chance, stream = random.Random(1), ""
    names = ["a", "a/b", "a.b", "a-b/c", "a0", "b\tc", "é/x", "z", "z/z/z"]
    for _ in range(25):
        stream += "commit refs/heads/line\ncommitter A <a@example.com> 1 +0000\ndata 0\n"
        for name in chance.sample(names, 3):
            written = f"M 100644 inline {name}\ndata 1\n{chance.randrange(9)}\n"
            stream += chance.choice([written, written, f"D {name}\n"])
    repo.git("fast-import", "--quiet", stdin=stream)
    commits = repo.git("rev-list", "--reverse", "line").split()
    with Repository.discover(repo.path) as opened:
        trees, earlier = SuccessiveTrees(opened, commits[0]), []
        for parent, commit in zip([None, *commits], commits, strict=False):
            patched = trees.advance(commit, tree_changes(opened, parent, commit))
            if chance.random() < 0.6:
                listed = Snapshot.of_commit(opened, commit)
                assert list(patched.starting_with()) == list(listed.starting_with())
                walked = Trees(opened).snapshot(commit)
                for prefix in ("a", "a/", "a/b", "a.", "b\t", "é/", "z/z", "z/z/z/", "/a", "a//"):
                    assert list(walked.starting_with(prefix)) == list(listed.starting_with(prefix))
            earlier.append(patched)
        assert sum(one._listing.is_loaded for one in earlier) <= 2
        for patched in earlier:
            assert patched.paths() == Snapshot.of_commit(opened, patched.commit).paths()
