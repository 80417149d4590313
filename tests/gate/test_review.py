"""What a pull request and a CI job learn from the gate."""

import pytest
from markdown_it import MarkdownIt

from tests.gate.project import JOURNAL, failing, gate, reason, screenless
from tests.support import GOLDEN_HOOKS

CHECK = "grep -q new code.txt"


def stories(repo, *flags, code=0):
    found = repo.verify(*flags, code=code).findings()
    return [(f["rule"], f["story"], f["current"]) for f in found if f["rule"].startswith("story-")]


def test_a_refused_story_is_named_in_every_format(repo):
    screenless(repo, "grep -q 21 code.txt").git("switch", "-qc", "topic")
    gate(repo, "--claim", "VAT is 21%", story="vat")
    repo.commit()
    (refused,) = repo.verify("--base", "main").findings()
    assert (refused["rule"], refused["severity"]) == ("story-refused", "warning")
    assert (refused["path"], refused["line"]) == (JOURNAL, 1)
    assert failing(refused["decision"]) == {"commands": "red"}
    for name in ("text", "github", "markdown", "sarif", "gitlab", "html"):
        shown = repo.cli("verify", "--base", "main", "--all", "--format", name).stdout
        for fact in ("refused vat", "VAT is 21%", "commands red, ledger green", "exited with 1"):
            assert fact in shown, name


def test_a_pass_is_current_until_the_tree_changes_and_is_news_only_once(repo):
    screenless(repo, CHECK).git("switch", "-qc", "topic")
    repo.write("code.txt", "wrong\n")
    gate(repo, "--claim", "It is new")
    repo.write("code.txt", "new\n")
    gate(repo, code=0)
    current, stale = ([("story-passed", "checkout", it)] for it in (True, False))
    assert stories(repo) == current
    repo.git("add", ".rewind")
    assert stories(repo, "--staged") == stale
    repo.git("add", ".")
    before = repo.state()
    assert stories(repo, "--staged") == current and repo.state() == before
    passed = repo.commit()
    assert stories(repo, "--base", "main") == current
    repo.commit("later", {"code.txt": "broken\n"})
    assert stories(repo, "--base", "main") == stale
    shown = repo.cli("verify", "--base", "main").stdout
    assert f"commit {passed[:12]}, which differs in 1 file: code.txt" in shown
    assert "1 refusal in this change" in shown and "It is new (from an earlier run)" in shown
    assert stories(repo, "--all") == []
    gate(repo, story="other")
    assert stories(repo, "--all") == [("story-refused", "other", True)]


def test_a_refusal_edited_into_a_pass_is_not_shown_as_one(repo):
    gate(screenless(repo, "false"))
    repo.write(JOURNAL, repo.read(JOURNAL).replace('"red"', '"green"'))
    assert stories(repo, code=1) == []
    assert "not intact" in repo.cli("gate", "checkout", "--check", code=1).stdout


def test_check_passes_only_while_the_last_decision_is_a_pass_for_this_tree(repo, tmp_path):
    def check(where, code):
        return where.cli("gate", "checkout", "--check", code=code).stdout

    screenless(repo, f"{CHECK} && ! test -e {tmp_path}/down && echo >> {tmp_path}/runs")
    assert "no decision" in check(repo, 1)
    gate(repo, code=0)
    repo.commit()
    clone = repo.clone(tmp_path / "clone", "--depth=1")
    before = clone.state()
    assert check(clone, 0).startswith("proven: checkout") and clone.state() == before
    assert (tmp_path / "runs").read_text() == "\n"
    assert "stale" not in clone.cli("gate", "--list").stdout

    clone.write("code.txt", "broken\n")
    assert "stale" in check(clone, 1) and "stale" in clone.cli("gate", "--list").stdout
    assert gate(clone, "--check")["stale"]
    clone.write("summary.md", "")
    assert "differs in code.txt, summary.md;" in check(clone, 1)

    (tmp_path / "down").touch()
    gate(repo, "--base", "HEAD~")
    assert "last run failed on commands" in check(repo, 1)
    gate(repo, "--show", code=0)
    assert "run nothing" in repo.refuses("gate", "checkout", "--check", "--base", "main")


def test_markdown_keeps_the_exit_codes_and_text_stays_text(repo):
    def page(*args, code):
        text = repo.cli("gate", *args, "--format", "markdown", code=code).stdout
        return MarkdownIt().enable("table").render(text)

    screenless(repo, "echo '<b> | @all' | grep -q new - code.txt")
    html = page("vat", "--claim", "# done\n<img src=x>", code=0)
    assert "<code>vat</code> passed" in html and html.count("<tr>") == 6 and "<img" not in html
    assert "is proven" in page("vat", "--check", code=0)
    repo.write("code.txt", "broken\n")
    html = page("vat", code=1)
    assert "<strong>red</strong>" in html and "&lt;b&gt; | @all" in html
    assert "is not proven" in page("vat", "--check", code=1)
    assert "The last run" in page("vat", "--show", code=0)
    assert "stale" in page("--list", code=0)
    assert "could not judge" in page("vat", "--base", "absent", code=2)


@pytest.mark.parametrize(
    "command", ["echo row >> data/app.db", "rm data/app.db", ": > data/new.db", "echo >> link.db"]
)
def test_a_write_to_a_watched_ignored_file_turns_ledger_red(repo, command):
    repo.write(".gitignore", "data/\n*.db\n")
    repo.write("data/app.db", "rows\n")
    (repo / "link.db").symlink_to(repo.write("data/real", "rows\n"))
    report = gate(screenless(repo, command, watch=["*.db"]))
    assert failing(report) == {"ledger": "red"} and ".db" in reason(report, "ledger")


def test_watched_files_may_be_read_and_an_idle_glob_is_noted(repo):
    repo.write(".gitignore", "data/\n")
    repo.write("data/app.db", "rows\n")
    screenless(repo, "cat data/app.db > data/copy", watch=["data/*.db", "*.sqlite"])
    (note,) = gate(repo, code=0)["notes"]
    assert "*.sqlite matched no file" in note


@pytest.mark.parametrize(
    ("path", "text", "status"),
    [
        ("code.txt", "old\n\n", "red"),
        ("code.txt", " \nold \r\n", "red"),
        ("new.txt", "\n", "red"),
        ("code.txt", "  old\n", None),
    ],
)
def test_blank_lines_are_no_work(repo, path, text, status):
    screenless(repo, "true").git("checkout", "code.txt")
    repo.write(path, text)
    assert failing(gate(repo, code=int(bool(status)))).get("diff") == status


def test_an_edit_that_git_does_not_see_makes_a_pass_stale(repo):
    gate(screenless(repo, CHECK), code=0)
    repo.commit()
    repo.git("update-index", "--assume-unchanged", "code.txt")
    gate(repo, "--check", code=0)
    repo.write("code.txt", "broken\n")
    assert "differs in code.txt" in repo.cli("gate", "checkout", "--check", code=1).stdout


def test_no_ledger_is_begun_where_a_sparse_checkout_left_one_out(repo, tmp_path):
    gate(screenless(repo, CHECK), code=0)
    repo.commit()
    clone = repo.clone(tmp_path / "clone", "--sparse")
    fix = "git sparse-checkout add .rewind"
    assert fix in clone.refuses("gate", "checkout")
    assert fix in clone.refuses("gate", "checkout", "--check")
    assert fix in clone.cli("rewind", "run", "false", code=1).stderr
    assert not (clone / JOURNAL).exists()
    clone.run(*fix.split())
    gate(clone, "--check", code=0)


def test_a_run_says_what_will_keep_its_pass_from_a_reviewer(repo):
    screenless(repo, CHECK).write("empty.py", "")
    assert gate(repo, code=0)["notes"] == []
    repo.write(".gitignore", ".rewind\n")
    repo.run("sh", "-c", '"$@" > gate.log', "sh", *GOLDEN_HOOKS, "gate", "checkout")
    said = repo.read("gate.log")
    assert "unfinished output, gate.log, so" in said and "git ignores .rewind/" in said
