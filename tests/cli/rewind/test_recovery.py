"""recover, verify and triage."""

import subprocess

import pytest

from golden_hooks.common.exit_status import hides_failure
from golden_hooks.ledger.disk.folder import LedgerFolder
from golden_hooks.ledger.disk.writer import transaction
from golden_hooks.rewind.commands import runnable, unexpanded, unexpanded_argument
from tests.ledger.builder import Journal, github_token
from tests.ledger.driving import rewind
from tests.rewind.support import REWIND, failed, needs_posix, payloads, recovered, stored_text

pytestmark = needs_posix


@pytest.fixture
def broken(folder):
    failed(Journal(), 1).write(folder)
    return folder


def standings(folder):
    record = rewind(folder, "show", "1", "--json").json["data"]
    return record["status"], [attempt["standing"] for attempt in record["recoveryAttempts"]]


def test_the_tour(repo):
    repo.commit(files={"app.sh": "test -e pool || { echo 'pool exhausted' >&2; exit 3; }"})
    assert "recorded incident 1" in rewind(repo, "run", "sh", "app.sh", code=3).stderr
    rewind(repo, "recover", "#1", "--change", "Restart", "--verify-cmd", "sh app.sh", "--fixed")
    assert standings(repo) == ("OPEN", ["CLAIMED"])
    failure = rewind(repo, "verify", "1", code=3)
    assert "  sh app.sh" in failure.stderr and "kept as a failed approach" in failure.stdout
    for name in ("pool", ".env.local", "deploy/id_rsa", "app.sh"):
        repo.write(name, repo.read("app.sh") + "\n")
    command = "sh app.sh && echo ran >> log"
    rewind(repo, "recover", "1", "--cause=No pool", "--change=Add one", "--verify-cmd", command)
    assert payloads(repo)[-1]["observedChanges"]["files"] == ["app.sh", "deploy/", "pool"]
    assert rewind(repo, "verify", "latest", "--json").json["result"] == "PASSED"
    assert standings(repo) == ("RECOVERED", ["FAILED", "VERIFIED"])
    assert "sealed" in rewind(repo, "verify", "1", code=2).stderr
    assert "sealed" in rewind(repo, "recover", "1", "--change=x", code=2).stderr

    repo.remove("pool")
    repo.git("commit", "--quiet", "--all", "--message", "Commits make nothing stale")
    said = rewind(repo, "run", "sh", "app.sh", code=3).stderr
    assert "REGRESSION of incident 1" in said and "stale" not in said
    assert said.index("verified fix") < said.index("Add one") < said.index("failed approach")
    assert "Restart" in said and repo.read("log") == "ran\n"
    shown = rewind(repo, "show", "2").stdout
    assert all(part in shown for part in ("Observed", "reported change   Add one", "not stale"))
    assert [line[:13] for line in rewind(repo, "history").stdout.splitlines()] == [
        "#2  REGRESSED",
        "#1  RECOVERED",
    ]
    assert (
        "EXACT MATCH: VERIFIED" in rewind(repo, "search", payloads(repo)[0]["fingerprint"]).stdout
    )
    rewind(repo, "verify-integrity")


def test_a_change_of_python_on_the_path_makes_a_fix_stale(folder, monkeypatch):
    def run_with(version):
        folder.write("bin/python3", f"#!/bin/sh\necho Python {version}").chmod(0o755)
        return rewind(folder, "run", "/bin/sh", "-c", "exit 1", code=1).stderr

    monkeypatch.setenv("PATH", str(folder / "bin"))
    run_with("3.9.1")
    rewind(folder, "recover", "1", "--verify-cmd", "/bin/sh -c ''")
    rewind(folder, "verify", "1")
    assert "may be stale: Python was 3.9.1 and is now 3.14.0" in run_with("3.14.0")
    assert rewind(folder, "show", "1", "--json").json["staleness"]["isStale"]


def test_a_failure_stays_when_the_same_attempt_passes_later(broken):
    rewind(broken, "recover", "1", "--change=Wait", "--verify-cmd=test -e ready")
    rewind(broken, "recover", "1", "--cause=A note without a command")
    rewind(broken, "verify", "1", code=1)
    broken.write("ready", "")
    rewind(broken, "verify", "1")
    assert standings(broken) == ("RECOVERED", ["FAILED", "PROPOSED", "VERIFIED"])
    assert "CONTRADICTED" in rewind(broken, "show", "1").stdout


def test_a_command_that_outlives_its_time_never_passes(broken):
    rewind(broken, "recover", "1", "--verify-cmd", "trap 'exit 0' TERM; sleep 60 & wait")
    assert "ended after 200 ms" in rewind(broken, "verify", "1", "-t", "200", code=143).stdout
    assert standings(broken) == ("OPEN", ["FAILED"])


def test_an_interrupted_command_proves_nothing(broken):
    rewind(broken, "recover", "1", "--verify-cmd", "trap 'exit 0' TERM; echo; sleep 60 & wait")
    with subprocess.Popen(
        [*REWIND, "verify", "1"], cwd=broken.path, stdout=subprocess.PIPE
    ) as child:
        child.stdout.readline()
        child.terminate()
        assert child.wait(30) == 130
    assert standings(broken) == ("OPEN", ["PROPOSED"])


def test_mistakes_record_nothing(broken):
    for command, code, complaint in (
        (["recover", "1", "--cause", " ", "--fixed"], 2, "nothing to record"),
        (["recover", "1", "--verify-cmd", "echo 'a"], 2, "check its quotes"),
        (["recover", "7", "--cause", "x"], 1, "no incident '7'"),
        (["show", "../\udcff"], 1, "no incident"),
        (["verify", "1"], 2, "no command"),
        (["search", " "], 2, "empty"),
    ):
        (line,) = rewind(broken, *command, code=code).stderr.splitlines()
        assert complaint in line
    rewind(broken, "recover", "1", "--verify-cmd", "absent")
    rewind(broken, "verify", "1", code=127)
    assert len(payloads(broken)) == 2


def test_a_lost_journal_is_not_taken_for_a_new_ledger(broken):
    broken.remove(".rewind/journal.jsonl")
    broken.remove(".rewind/checkpoint.json")
    for command in ("history", "verify-integrity", "rebuild"):
        said = rewind(broken, command, code=1).output
        assert said.count("the journal is missing or empty") == said.count("restore the") == 1
    broken.remove(".rewind/records")
    assert "no incidents yet" in rewind(broken, "history").stdout


@pytest.mark.parametrize("name", ["records", "evidence", "cache", "tmp", "cache/head.json"])
def test_the_wrong_kind_of_file_in_a_ledger_is_named_and_loses_nothing(broken, name):
    rewind(broken, "run", "false", code=1)
    obstacle = broken / f".rewind/{name}"
    make = obstacle.touch if obstacle.is_dir() else obstacle.mkdir
    broken.remove(obstacle)
    make()
    journal = broken.read(".rewind/journal.jsonl")
    said = rewind(broken, "run", "false", code=1).stderr
    assert f"{obstacle} is " in said and "move it out of the way" in said
    assert broken.read(".rewind/journal.jsonl") == journal
    broken.remove(obstacle)
    assert "recorded incident 3" in rewind(broken, "run", "false", code=1).stderr


def test_credentials_in_an_attempt_or_its_output_are_not_stored(broken, monkeypatch):
    token = github_token()
    said = rewind(broken, "recover", "1", "--cause", token, "--verify-cmd", f"echo {token}")
    assert "cannot be run" in said.stderr
    assert "from the environment" in rewind(broken, "verify", "1", code=2).stderr
    monkeypatch.setenv("KEY", token)
    rewind(broken, "recover", "1", "--verify-cmd", "echo --token $KEY")
    rewind(broken, "verify", "1", "--shell")
    assert payloads(broken)[-1]["output"] == "--token [REDACTED_GITHUB_TOKEN]"
    assert token not in stored_text(broken)


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("""node -e "a(\\"b\\"); c" 'd|e' #f""", ["node", "-e", 'a("b"); c', "d|e", "#f"]),
        (r"find -exec x \;", ["find", "-exec", "x", ";"]),
        ("a && b", None),
        ("a 'b' > c", None),
        ("true\nfalse", None),
    ],
)
def test_a_command_goes_to_the_shell_only_for_an_unquoted_operator(line, words):
    assert runnable(line) == (words or line)


def test_triage_asks_records_and_offers_to_verify(folder):
    recovered(2, journal=failed(Journal(), 1)).write(folder)
    assert "nothing is recorded" in folder.cli("rewind", "triage", stdin="half\n", code=2).stderr
    declined = folder.cli("rewind", "triage", stdin="\nRestart\necho 'a\ntouch ran\nn\n")
    assert "verified before: the fix" in declined.stderr and "check its quotes" in declined.stderr
    assert not (folder / "ran").exists()
    accepted = folder.cli("rewind", "triage", "1", "--json", stdin="Cause\nChange\necho ok\ny\n")
    assert accepted.json["result"] == "PASSED"
    assert standings(folder) == ("RECOVERED", ["PROPOSED", "VERIFIED"])
    assert "no incident is waiting" in rewind(folder, "triage", code=2).stderr


def test_a_command_that_needs_a_shell_to_mean_anything_is_pointed_to_one(broken):
    said = rewind(broken, "recover", "1", "--verify-cmd", 'test -n "$UNSET_NAME"')
    assert '"$UNSET_NAME" in the command needs rewind verify --shell' in said.stderr
    assert said.stdout.endswith("next: rewind verify 1 --shell\n")
    assert "rewind verify 1 --shell" in rewind(broken, "verify", "1", code=2).stderr
    assert standings(broken)[1] == ["PROPOSED"]
    assert "literally" not in rewind(broken, "verify", "1", "--shell", code=1).stderr
    broken.cli("rewind", "triage", stdin='\n\ntest -n "$UNSET_NAME"\ny\n', code=1)
    rewind(broken, "recover", "1", "--verify-cmd", 'sh -c "test -n $HOME"')
    assert "taken literally" in rewind(broken, "verify", "1").stderr


def test_an_argument_that_stands_for_a_value_is_told_from_a_script():
    values = ("$A", '"${A}/b c"', "--to=$A", '"$(cat a)"', "`a`", "*.lock", "~/a", '"a b"/*')
    assert [unexpanded_argument(f"test {word} x") for word in values] == list(values)
    for line in ("awk '$1'", r"echo \$A", 'sh -c "exit $A"', "grep a$", "ls '*' HEAD~", "a $B | c"):
        assert unexpanded_argument(line) is None


def test_what_only_a_shell_would_expand():
    found = {"ls *.lock": "*", "CI=1 make": "CI=", "! grep x": "!", "ls ~/a": "~", "a `b`": "`"}
    assert {line: unexpanded(line) for line in found} == found
    for line in ("awk '$1 * 2'", r'echo "\$A *" \$B', "grep a$", "git show HEAD~1", "a $B | c"):
        assert unexpanded(line) is None


def test_a_new_change_is_not_credited_to_the_attempt_that_failed(broken):
    rewind(broken, "recover", "1", "--change", "wrong idea", "--verify-cmd", "test -e ok")
    rewind(broken, "verify", "1", code=1)
    broken.write("ok", "")
    rewind(broken, "recover", "1", "--change", "right idea")
    rewind(broken, "recover", "1", "--cause", "an afterthought")
    assert "attempt 2 has no command" in rewind(broken, "verify", "1", code=2).stderr
    assert standings(broken) == ("OPEN", ["FAILED", "PROPOSED", "PROPOSED"])


def test_a_failure_returns_as_a_regression_although_a_merge_reopened_it(folder):
    rewind(folder, "run", "false", code=1)
    rewind(folder, "recover", "1", "--change", "the fix", "--verify-cmd", "true")
    rewind(folder, "verify", "1")
    with transaction(LedgerFolder(str(folder.path))) as ledger:
        ledger.append("recovery.proposed", "1", {"cause": "another branch's guess"})
    assert "REGRESSION of incident 1" in rewind(folder, "run", "false", code=1).stderr


def test_a_recurrence_says_that_its_fix_has_also_failed(folder):
    command = ("sh", "-c", "test -e ok")
    rewind(folder, "run", *command, code=1)
    rewind(folder, "recover", "1", "--change", "restart", "--verify-cmd", "test -e ok")
    rewind(folder, "verify", "1", code=1)
    assert "CONTRADICTED" not in rewind(folder, "run", *command, code=1).stderr
    folder.write("ok", "")
    rewind(folder, "verify", "1")
    folder.remove("ok")
    said = rewind(folder, "run", *command, code=1).stderr
    assert "CONTRADICTED: one approach both passed and failed" in said
    assert "passed in incident 1, attempt 2, failed in incident 1, attempt 1" in said


def test_search_puts_a_verified_fix_before_its_recurrences_but_not_before_a_better_match(folder):
    journal = recovered(1, output="pool exhausted")
    for number in (2, 3):
        journal = failed(journal, number, output="pool exhausted")
    failed(journal, 4, "bb22", output="pool closed").write(folder)

    def found(*query):
        return [match["id"] for match in rewind(folder, "search", *query, "--json").json["data"]]

    assert found("pool exhausted") == ["1", "3", "2", "4"]
    assert found("pool closed") == ["4", "1", "3", "2"]
    assert found("aa11", "-n", "1") == ["1"]


def test_a_command_that_cannot_fail_never_seals_the_incident(broken):
    recover = ("recover", "1", "--verify-cmd")
    recorded = rewind(broken, *recover, "false | tee log")
    assert "cannot verify" in recorded.stderr and "next:" not in recorded.stdout
    assert "cannot verify" in rewind(broken, "verify", "1", code=2).stderr
    assert "may hide a failure" in rewind(broken, *recover, "cd .\ntest -d .").stderr
    rewind(broken, "verify", "1")


def test_a_last_step_that_always_succeeds_is_told_from_one_that_can_fail():
    hiding = ["a &", "a 2>&1 | tee log", "a | sort", "a || :", "a\necho ok", "sh -c 'a | tail'"]
    hiding += ["set -e; a | tee log", "set -e; a || true", "set -o pipefail; a; echo ok"]
    assert list(filter(hides_failure, hiding)) == hiding
    sound = ["test $(a | head -1) = b", "a || exit 1; echo ok", "set -e; a; echo ok", "a | cat-x"]
    sound += ["bash -o pipefail -c 'a | tee log'", "sh -ec 'a; echo ok'", "a | tee b && grep c b"]
    sound += ["a | grep -q b", "grep 'a|cat' b", "a > log 2>&1", 'python -c "a; print(1)"']
    assert not list(filter(hides_failure, sound))
