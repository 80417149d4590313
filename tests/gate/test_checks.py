"""`commands`, `ledger` and `diff`, in a project that has no screen."""

import json

import pytest

from golden_hooks.gate.processes import LOG_LIMIT
from tests.gate.project import (
    CONFIG,
    JOURNAL,
    eventually,
    failing,
    gate,
    is_gone,
    reason,
    screenless,
    statuses,
    table,
)
from tests.ledger.builder import github_token


def test_a_project_without_a_screen_passes_on_three_checks(repo):
    screenless(repo, "grep -q new code.txt")

    lines = repo.cli("gate", "tidy").stdout.splitlines()

    assert lines[:5] == [
        "waived screenshot the project has no screen ([gate] screen = false)",
        "waived trace      the project has no screen ([gate] screen = false)",
        "green  commands   1 command exited 0, and verify found no error",
        "green  ledger     the ledger is new, and nothing wrote to it or to tracked files",
        "green  diff       1 file changed: code.txt",
    ]
    assert "3 checks green, 2 waived" in repo.read(lines[5].removeprefix("evidence: "))
    assert lines[6].startswith("passed: tidy, on tree ")


def test_failed_commands_turn_commands_red_alone(repo, tmp_path):
    pid = tmp_path / "pid"
    checks = ("no-such-linter", "echo 2 failed; exit 3", "sleep 600", f"sleep 600 & echo $! >{pid}")

    report = gate(screenless(repo, *checks, check_timeout=2))

    assert failing(report) == {"commands": "red"}
    assert (report["state"], report["recorded"]) == ("open", True)
    for part in ("exited with 3 (2 failed)", "did not end within 2 s", "could not be started"):
        assert part in reason(report, "commands")
    eventually(lambda: is_gone(pid))


@pytest.mark.parametrize("checks", [(), ("no-such-linter",)])
def test_nothing_run_is_amber_and_does_not_pass(repo, checks):
    assert failing(gate(screenless(repo, *checks))) == {"commands": "amber"}


def test_weakening_the_gate_needs_a_marker_and_is_pointed_out(repo):
    screenless(repo, "true", "false").write(CONFIG, table(screen=False, checks=["true"]))

    refused = repo.cli("gate", "checkout", code=1).stdout
    assert f"red    commands   verify found 1 error: unmarked-update {CONFIG}" in refused
    assert "golden-hooks approve" in refused

    repo.cli("approve", CONFIG, "--reason", "the check is obsolete")
    assert gate(repo, code=0)["notes"] == ["this change drops from [gate] checks: `false`"]


@pytest.mark.parametrize(
    "command",
    [
        "echo more >> code.txt",
        "cp -p code.txt ../kept; echo x > code.txt; cp -p ../kept code.txt",
        "mv code.txt ../kept; echo x > code.txt; mv ../kept code.txt",
    ],
)
def test_a_write_to_a_tracked_file_turns_ledger_red_alone_even_if_undone(repo, command):
    report = gate(screenless(repo, command))

    assert failing(report) == {"ledger": "red"}
    assert reason(report, "ledger") == "files were written to while the checks ran: code.txt"


def test_a_write_to_an_ignored_ledger_is_seen_and_a_read_is_not(repo):
    repo.write(".gitignore", ".rewind/\n")
    screenless(repo, 'eval "$ACT"')
    gate(repo, code=0, env={"ACT": "git clean -qfdx -e .rewind"})
    gate(repo, code=0, env={"ACT": "golden-hooks gate --list"})

    undone = f"cp -p {JOURNAL} ../kept; : > {JOURNAL}; cp -p ../kept {JOURNAL}"
    report = gate(repo, env={"ACT": undone})
    assert failing(report) == {"ledger": "red"}
    assert (report["state"], report["recorded"]) == ("passed", True)

    report = gate(repo, env={"ACT": f"echo junk >> {JOURNAL}"})
    assert "not intact" in reason(report, "ledger")
    assert not report["recorded"]


def test_a_pass_that_cannot_be_recorded_is_no_pass(repo):
    screenless(repo, "true").write(".rewind/journal.lock", "held")

    report = gate(repo)

    assert failing(report) == {"ledger": "amber"}
    assert (report["state"], report["recorded"]) == ("open", False)
    assert json.loads(repo.read(f"{report['pack']}/decision.json"))["ok"] is False
    assert "Not passed" in repo.read(f"{report['pack']}/index.html")


def test_no_work_turns_diff_red_alone(repo):
    screenless(repo, "echo $$ > .coverage").git("checkout", "code.txt")

    report = gate(repo)
    assert failing(report) == {"diff": "red"}
    assert "the change is empty" in reason(report, "diff")
    assert report["notes"] == ["checks left files that git does not ignore: .coverage"]

    # The first run's decision and litter, a marker, and the file of a redirection.
    repo.write(".golden/.updates/2026-01-01-x-00000000.json", "{}")
    repo.write("gate.log", "")
    report = gate(repo)
    assert (statuses(report)["diff"], statuses(report)["ledger"]) == ("red", "green")
    assert "does not count as work" in reason(report, "diff")


def test_base_covers_committed_and_uncommitted_work(repo):
    screenless(repo, "test ! -e broken").git("switch", "-c", "story")
    repo.commit()

    assert "add --base" in reason(gate(repo), "diff")
    report = gate(repo, "--base", "main", code=0)
    assert report["tree"] == repo.git("rev-parse", "HEAD^{tree}")
    assert report["base"] == repo.git("rev-parse", "main")

    repo.write("broken", "yes\n")
    report = gate(repo, "--base", "main")
    assert reason(report, "diff") == "2 files changed: broken, code.txt"
    patch = repo.read(f"{report['pack']}/change.diff")
    assert ("+new\n" in patch, "+yes\n" in patch, ".rewind" in patch) == (True, True, False)


def test_edits_that_git_would_not_record_are_amber(repo, tmp_path):
    library = type(repo).create(tmp_path / "library")
    library.commit("start", {"code": "old"})
    repo.git("submodule", "add", library.path.as_uri(), "library")
    repo.write("settings", "old")
    screenless(repo, "true").git("update-index", "--assume-unchanged", "settings")
    repo.write("settings", "hidden")
    repo.write("library/code", "hidden")

    report = gate(repo)

    assert failing(report) == {"diff": "amber"}
    assert "the edits in library, settings" in reason(report, "diff")


def test_hostile_text_stays_text_and_credentials_stay_out(repo):
    hostile, token = "<script>alert(1)</script>\x1b]0;x\x07\u202e", github_token()
    screenless(repo, "yes filler | head -c 3000000; cat ../said; false")
    repo.write("../said", f"{hostile} {token}".encode() + b"\xff")
    repo.write("<img src=x>.txt", hostile.encode() + b"\xff\r\n")

    printed = repo.cli("gate", "checkout", "--claim", f"{hostile} {token}\udcff", code=1).stdout

    (pack,) = (repo / ".golden/.evidence/checkout").iterdir()
    page = (pack / "index.html").read_text()
    assert page.count("&lt;script&gt;") == 4  # The claim, the reason, the log and the diff.
    assert not any(bad in page for bad in ("<script", "<img", "\x1b", "\u202e", token))
    assert not any(bad in printed for bad in ("\x1b", "\u202e", token))
    assert token not in repo.read(JOURNAL)
    assert LOG_LIMIT - 100 < (pack / "check-1.log").stat().st_size < LOG_LIMIT + 100
    repo.verify()


def test_mistakes_are_refused_in_one_line(repo, tmp_path):
    assert "no [gate] table" in repo.refuses("gate", "checkout")
    screenless(repo, "true")
    assert "no story given" in repo.refuses("gate")
    assert "cannot name a story" in repo.refuses("gate", "../up")
    assert "takes no story" in repo.refuses("gate", "checkout", "--list")
    assert "run nothing" in repo.refuses("gate", "checkout", "--show", "--claim", "done")
    assert "'nope' is not a commit" in gate(repo, "--base", "nope", code=2)["error"]
    (repo / ".golden/.evidence").symlink_to(tmp_path)
    assert "symbolic link" in repo.cli("gate", "checkout", code=2).stderr
    assert not (tmp_path / ".gitignore").exists()


def test_a_check_that_hides_its_failure_does_not_pass(repo):
    report = gate(screenless(repo, "true", "false | tail -1"))
    assert failing(report) == {"commands": "amber"}
    (note,) = report["notes"]
    assert note.startswith("check 2 has the exit code of its last step only")


def test_a_saved_report_of_the_gate_is_no_work(repo):
    screenless(repo, "true").git("restore", "code.txt")
    repo.run("sh", "-c", "golden-hooks gate checkout --format json > out.json", code=1)
    repo.run("sh", "-c", "golden-hooks gate checkout | tee out.txt")
    assert failing(gate(repo)) == {"diff": "red"}
