import shutil
import sys
import types

import pytest

from golden_hooks import __version__
from golden_hooks.cli import rewind as frame
from tests.ledger.builder import CHECKPOINT, JOURNAL, lifecycle
from tests.ledger.driving import rewind


def examined(result):
    return result.json["report"]["journal"]["examined"]


def test_the_root_is_the_option_then_the_variable_then_the_nearest_ledger(repo):
    journal = lifecycle().write(repo)
    journal.first(2).write(repo, "app")
    repo.write("app/src/.git", "")
    command = ("rewind", "verify-integrity", "--json")
    assert examined(repo.cli(*command, cwd="app/src")) == 2
    assert examined(repo.cli(*command, cwd="app", env={"REWIND_ROOT": repo.path})) == 6
    assert examined(repo.cli(*command, "--root=app", env={"REWIND_ROOT": repo.path})) == 2


def test_help_lists_the_commands_and_only_the_one_that_runs_is_loaded(folder):
    listed = folder.cli("rewind", "--help").stdout
    assert all(f"\n  {name} " in listed for name in ("merge", "scrub", "verify-integrity"))
    probe = (
        "import sys; from golden_hooks.cli.rewind import main; main(['verify-integrity']);"
        "print(*[name for name in sys.modules if name.endswith(('.merge', '.scrub'))], 'end')"
    )
    assert folder.run(sys.executable, "-c", probe).stdout.splitlines()[-1] == "end"
    assert folder.state() == {}


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ((), "no command given"),
        (("rebuilt",), "did you mean 'rebuild'?"),
        (("_options",), "unknown command"),
        (("rebuild", "--frce"), "unrecognized arguments"),
        (("rebuild", "-n", "0"), "not a whole number"),
        (("rebuild", "--root", "no/such"), "not a folder"),
    ],
)
def test_wrong_usage_exits_2_in_text_and_in_json(folder, words, cause):
    (line,) = rewind(folder, *words, code=2).stderr.splitlines()
    assert cause in line
    result = rewind(folder, "--json", *words, code=2)
    assert (result.json["status"], result.stderr) == ("error", "")
    assert list(result.json["error"]) == ["name", "code", "message", "exitCode"]


def test_the_words_of_a_users_command_are_never_options(folder, monkeypatch):
    seen = []
    module = types.SimpleNamespace(__doc__="", EXAMPLE="", TAKES_WORDS=True)
    module.configure, module.run = lambda _: None, lambda args: seen.append(args) or 7
    monkeypatch.setattr(frame._DISPATCHER, "load", lambda _: module)
    words = ["pytest", "--json", "-n", "auto", "--", "--help"]
    rewind(folder, "-t", "5", "run", "--shell", *words, code=7)
    rewind(folder, "run", "--json", "--", "-odd", code=7)
    assert (seen[0].words, seen[0].timeout, seen[0].shell) == (words, 5, True)
    assert (seen[0].json, seen[0].limit) == (False, None)
    assert (seen[1].words, seen[1].json) == (["-odd"], True)


def test_verify_integrity_names_the_cause_in_rewinds_shape(folder):
    lines = lifecycle().write(folder).lines
    folder.write(JOURNAL, b"".join(lines[:2] + lines[3:]))
    assert (
        "journal.jsonl:3: event 3 was deleted" in rewind(folder, "verify-integrity", code=1).stdout
    )
    body = rewind(folder, "verify-integrity", "--json", code=1).json
    report = body["report"]
    assert (body["status"], body["isTrusted"]) == ("UNTRUSTED", False)
    assert report["errors"] == [report["firstInvalidEvent"]]
    assert (report["errors"][0]["type"], report["errors"][0]["sequence"]) == ("SEQUENCE_GAP", 4)
    assert (report["journal"]["valid"], report["journal"]["chainIntact"]) == (4, False)


def test_rebuild_fixes_derived_files_and_loses_none(folder):
    assert "there is no ledger" in rewind(folder, "rebuild", code=1).stderr
    lifecycle().write(folder)
    assert rewind(folder, "rebuild", "--json").json["written"] == []
    folder.write(".rewind/records/1.json", "{}")
    folder.write(".rewind/records/9.json", "mine")
    folder.remove(CHECKPOINT)
    done = rewind(folder, "rebuild", "--json").json
    assert done["written"] == ["records/1.json", "checkpoint.json"]
    assert [folder.read(f".rewind/{name}") for name in done["quarantined"]] == ["mine"]
    rewind(folder, "verify-integrity")


def test_rebuild_refuses_to_hide_damage(folder):
    journal = lifecycle()
    edited = b"".join(journal.lines).replace(b"a change", b"a chance")
    for content in (edited, b"".join(journal.lines[:5]), b""):
        journal.write(folder)
        folder.write(JOURNAL, content)
        before = folder.state()
        error = rewind(folder, "rebuild", "--json", code=1).json["error"]
        assert (error["code"], error["exitCode"]) == ("ERR_INTEGRITY", 1)
        assert before.items() <= folder.state().items()


def test_a_ledger_is_not_taken_for_a_project_without_one(folder):
    lifecycle().write(folder)
    shutil.copytree(folder / ".rewind", folder / "backup")
    assert "a ledger itself" in folder.cli("rewind", "history", "--root", "backup", code=2).stderr
    folder.write(JOURNAL, "damaged\n")
    refusal = folder.cli("rewind", "verify-integrity", "--root", ".rewind/", code=1)
    assert "UNTRUSTED" in refusal.stdout


def test_the_version_has_a_short_flag(folder):
    assert folder.cli("rewind", "-v").stdout == f"rewind (golden-hooks) {__version__}\n"
