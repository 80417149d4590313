"""Rewording a message changes no verdict, exit code or layout: code reads typed fields."""

import pytest

from golden_hooks.baselines import examine
from golden_hooks.baselines.faults import Damage
from golden_hooks.cli import list as list_command
from golden_hooks.common.errors import UsageError
from golden_hooks.git.change import commit_change
from golden_hooks.git.repository import Repository
from golden_hooks.hosts.github.judging import verify_in_checkout
from golden_hooks.options import Options
from golden_hooks.report.formats import text
from tests.report.support import APPROVE, advised, approved, baseline, rewrite, verdict_of


def test_a_checkout_of_other_code_is_refused_however_the_note_is_worded(repo, monkeypatch):
    repo.commit(files=baseline("total", "1\n"))
    repo.commit(files={"other.txt": "x\n"})
    monkeypatch.chdir(repo.path)
    examine_all = examine.Examiner.examine
    monkeypatch.setattr(
        examine.Examiner, "examine", lambda *args: examine_all(*args)._replace(notes=("not run",))
    )
    with Repository.discover() as opened:
        earlier = opened.commit("HEAD~")
        with pytest.raises(UsageError, match="a build of other code"):
            verify_in_checkout(commit_change(opened, earlier, earlier), Options(everything=True))


def test_list_accepts_a_folder_without_meta_however_that_is_worded(repo, monkeypatch, capsys):
    repo.write(".golden/half/output.txt", "1\n")
    monkeypatch.chdir(repo.path)
    original = Damage.__init__
    monkeypatch.setattr(
        Damage,
        "__init__",
        lambda self, file, _, *args, **flags: original(self, file, "is gone", *args, **flags),
    )
    assert list_command.run(None) == 0
    assert "warning: half: meta.json is gone" in capsys.readouterr().err


def test_advice_that_ends_alike_is_not_taken_for_the_approve_command():
    first = advised(rewrite("a", "1\n", "2\n"), "look at a\nthen decide")
    second = advised(rewrite("b", "x\n", "y\n"), "look at b\nthen decide")
    shown = text.render(verdict_of(first, second))
    assert "  look at a\n  then decide\n" in shown
    assert shown.count(APPROVE) == 1


def test_the_reason_is_shown_once():
    marked = approved("a", "1\n", "2\n", "VAT")
    assert text.render(verdict_of(marked)).count("VAT") == 1


def test_baselines_whose_names_are_words_of_the_message_are_still_alike(repo):
    names = ("rewritten", "marker", "total")
    for value in "12":
        repo.commit(files={f".golden/{name}/output.txt": f"sum {value}\n" for name in names})
    shown = repo.cli("verify", "--base", "HEAD~", "--only", "markers", code=1).stdout
    assert shown.count("with no update marker") == 1
