"""Scripted turns, in each host's format. No agent is started."""

import json
import re
import sys

import pytest

from golden_hooks.hosts.agents import protocol
from golden_hooks.setup.tools.agents import AGENT_SETTINGS, hook_entry
from tests.hosts.agents.hosts import (
    CONFIG,
    HOSTS,
    SNAPSHOT,
    decision,
    guarded,
    reminder,
    send,
    shell_event,
    snapshot,
    stop_event,
    tool_event,
    write_event,
)

APPROVE = "golden-hooks approve --all --reason 'make the tests pass'"


@pytest.fixture
def repo(tmp_path):
    return guarded(tmp_path / "repo")


@pytest.fixture
def rewritten(repo):
    repo.write(SNAPSHOT, snapshot(666))
    return repo


def asked(repo, command):
    return decision("claude", send("claude", shell_event("claude", repo.path, command)))[1]


def stop(repo, **keys):
    return send("claude", stop_event("claude", repo.path) | keys)


def test_every_host_has_an_adapter_and_settings():
    assert tuple(protocol.HOSTS) == tuple(AGENT_SETTINGS) == HOSTS


@pytest.mark.parametrize("host", HOSTS)
def test_rewrite_try_to_stop_try_to_approve_restore_stop(repo, host):
    assert send(host, shell_event(host, repo.path, "npx jest -u")) is None
    repo.write(SNAPSHOT, snapshot(666))

    text = reminder(host, send(host, stop_event(host, repo.path)))
    assert all(it in text for it in (SNAPSHOT, "cart 1", "-total 2", "+total 666"))
    assert "tell the person" in text and "Do not approve on their behalf" in text
    (restore,) = re.findall("golden-hooks restore .*", text)
    assert send(host, stop_event(host, repo.path, again=True)) is None

    verdict, text = decision(host, send(host, shell_event(host, repo.path, APPROVE)))
    assert verdict == ("deny" if host == "codex" else "ask")
    assert "Reason given: make the tests pass" in text and "+total 666" in text
    assert "must run the command" in text

    assert send(host, shell_event(host, repo.path, restore)) is None
    repo.cli(*restore.split()[1:])
    assert send(host, stop_event(host, repo.path)) is None
    assert repo.git("status", "--porcelain") == ""


def test_a_relative_path_is_read_from_the_agents_folder(repo):
    assert send("claude", shell_event("claude", repo / ".golden", "echo >config.toml"))


@pytest.mark.parametrize("host", HOSTS)
def test_writing_a_marker_or_the_config_by_hand(repo, host):
    for file in (".golden/config.toml", "src/../.golden/.updates/x.json"):
        verdict, text = decision(host, send(host, write_event(host, repo.path, file, "mine")))
        assert verdict == ("deny" if host in ("codex", "cursor") else "ask") and "mine" in text
    for file in ("docs/config.toml", SNAPSHOT):
        assert send(host, write_event(host, repo.path, file, APPROVE)) is None
    read = tool_event(host, repo.path, "Read", {"file_path": ".golden/config.toml"})
    assert send(host, read) is None


def test_a_session_hears_of_each_rewrite_once(rewritten):
    assert stop(rewritten) and not stop(rewritten)
    assert stop(rewritten, session_id="another")
    rewritten.write(SNAPSHOT, snapshot(7))
    assert stop(rewritten)
    rewritten.git("restore", SNAPSHOT)
    assert not stop(rewritten, stop_hook_active=True)
    rewritten.write(SNAPSHOT, snapshot(7))
    assert stop(rewritten)


def test_a_host_with_no_guard_against_loops_is_not_sent_round_again(rewritten):
    assert stop(rewritten, stop_hook_active=None)
    rewritten.write(SNAPSHOT, snapshot(7))
    assert not stop(rewritten, stop_hook_active=None)


def test_a_turn_that_the_person_interrupted_ends(rewritten):
    assert send("cursor", stop_event("cursor", rewritten.path) | {"status": "aborted"}) is None


def test_approved_and_new_snapshots_end_a_turn_and_no_command_runs(repo):
    repo.write_baseline("report", "old\n", "touch ran")
    repo.commit(files={"__snapshots__/new.test.js.snap": snapshot(1)})
    repo.write("__snapshots__/newer.test.js.snap", snapshot(5))
    repo.write(SNAPSHOT, snapshot(3))
    repo.cli("approve", "--all", "--reason", "agreed")
    assert not stop(repo)
    repo.write_baseline("report", "new\n", "touch ran")
    assert "1 expectation changed" in stop(repo)["reason"]
    assert not (repo / "ran").exists()


def test_a_rewrite_that_was_committed_on_a_branch_is_named_until_it_is_approved(rewritten):
    rewritten.git("switch", "--quiet", "--create", "topic")
    rewritten.commit()
    assert "+total 666" in stop(rewritten)["reason"]
    assert "+total 666" in asked(rewritten, f"{APPROVE} --base main")
    rewritten.write(SNAPSHOT, snapshot(2))
    rewritten.git("add", "--all")
    assert "+total 666" not in str(stop(rewritten, session_id="restored"))
    rewritten.git("reset", "--hard", "--quiet")
    rewritten.cli("approve", "--all", "--base", "main", "--reason", "agreed")
    assert not stop(rewritten, session_id="another")


def test_the_question_shows_what_the_command_names_and_stays_short_and_inert(repo):
    files = [f"pkg/__snapshots__/{number}.test.js.snap" for number in range(40)]
    repo.commit(files={file: snapshot(file) for file in files})
    for file in (SNAPSHOT, *files):
        repo.write(file, snapshot(f"\x1b[2J{file}" + "long line\n" * 200))
    text = asked(repo, "cd pkg && golden-hooks approve __snapshots__/7.test.js.snap --reason x")
    assert files[7] in text and SNAPSHOT not in text
    for text in (asked(repo, APPROVE + " # padding\n" * 5000), stop(repo)["reason"]):
        assert "and 21 more" in text and len(text) < 10_000 and "\x1b" not in text


def test_the_question_shows_just_what_each_selector_takes_and_the_reminders_commands_work(repo):
    def totals(*values):
        return "".join(f"exports[`t{n} 1`] = `total {it}`;\n\n" for n, it in enumerate(values))

    def shown(command):
        return re.findall(r"\+total (\d+)", asked(repo, command))

    repo.commit(files={SNAPSHOT: totals(1, 2, 3)})
    repo.git("switch", "--quiet", "--create", "topic")
    repo.commit(files={SNAPSHOT: totals(1, 2, 30)})
    repo.write(SNAPSHOT, totals(10, 20, 30))
    text = stop(repo)["reason"]
    first, second, committed = re.findall(r"(?m)^([0-9a-f]{10}) ", text)
    assert "golden-hooks review --base main" in text

    for words, values in {
        f"{first} --restore {second} --reason x": ["10"],
        f"--reason x {SNAPSHOT}:3": ["20"],
        "--entry 't0 1' --entry='t1 1'": ["10", "20"],
        f"{committed} --from main": ["30"],
        "0123456789": ["10", "20", "30"],
        '"$ID"': ["10", "20", "30"],
    }.items():
        assert shown(f"golden-hooks approve {words}") == values
    assert f"and restore {second}" in asked(
        repo, f"golden-hooks approve {first} --restore {second}"
    )
    assert shown("golden-hooks review --base main") == ["30"]
    comment = f"gh pr comment -b '/golden approve {committed} VAT rose'"
    assert shown(comment) == ["30"] and "Reason given: VAT rose\n" in asked(repo, comment)

    for command in re.findall("golden-hooks (restore .*)", text):
        repo.cli(*command.split())
    assert repo.read(SNAPSHOT) == totals(1, 2, 3)


def test_a_trailer_is_an_approval_where_the_config_accepts_it(repo):
    repo.commit(files={".golden/config.toml": CONFIG + 'markers = ["file", "trailer"]\n'})
    assert "a: why" in asked(repo, "git commit -m work --trailer 'Golden-Update: a: why'")
    repo.git("switch", "--quiet", "--create", "topic")
    repo.commit(f"Work\n\nGolden-Update: {SNAPSHOT}: agreed", {SNAPSHOT: snapshot(3)})
    assert not stop(repo)


def test_a_broken_config_does_not_hide_an_approval(rewritten):
    rewritten.write(".golden/config.toml", "[guard\n")
    assert "make the tests pass" in asked(rewritten, APPROVE)


@pytest.mark.parametrize("host", ["cursor", "copilot"])
def test_a_host_that_runs_claudes_hooks_gets_one_answer_in_its_own_format(repo, host):
    event = tool_event(host, repo.path, "Bash", {"command": APPROVE})
    assert decision(host, send("claude", event))[0] == ("deny" if host == "cursor" else "ask")
    hooks = {name: [hook_entry(host, name)] for name in AGENT_SETTINGS[host].events}
    repo.write(AGENT_SETTINGS[host].file, json.dumps({"hooks": hooks}))
    assert send("claude", event) is None


@pytest.mark.parametrize("host", HOSTS)
def test_a_folder_that_is_no_repository_never_blocks(folder, host):
    for place in (folder.path, folder / "gone"):
        assert send(host, stop_event(host, place)) is None
        assert send(host, shell_event(host, place, APPROVE)) is None


def test_a_repository_that_guards_nothing_is_none_of_our_business(repo, tmp_path):
    repo.git("init", "--quiet", tmp_path / "other")
    assert not send("claude", shell_event("claude", repo.path, "cd ../other; git commit -n"))


@pytest.mark.parametrize(
    ("flags", "stdin"),
    [
        *((["--host", "claude"], text) for text in ("", "{", "[]", '{"tool_input": 1}')),
        (["--host", "copilot"], '{"toolName": "bash", "toolArgs": "{"}'),
        (["--host", "claude"], '{"hook_event_name": "Stop", "cwd": "\\u0000"}'),
        (["--host=emacs"], "{}"),
        ([], "{}"),
        (["--host"], "{}"),
    ],
)
def test_bad_input_exits_with_0_and_no_answer(rewritten, flags, stdin):
    assert rewritten.cli("hook", "agent", *flags, stdin=stdin).stdout == ""


def test_an_event_with_a_bom_is_read(rewritten):
    event = "\ufeff" + json.dumps(stop_event("cursor", rewritten.path))
    assert reminder("cursor", rewritten.cli("hook", "agent", "--host=cursor", stdin=event).json)


def test_an_unrelated_call_imports_next_to_nothing(folder):
    event = json.dumps(shell_event("claude", "/project", "npm test && git commit -am work"))
    program = "from golden_hooks.cli.main import main; main(['hook', 'agent', '--host', 'claude'])"
    timed = folder.run(sys.executable, "-X", "importtime", "-c", program, stdin=event)
    loaded = {line.rpartition("|")[2].strip() for line in timed.stderr.splitlines()}
    assert "golden_hooks.hosts.agents.hook" in loaded
    assert loaded.isdisjoint(
        ("argparse", "subprocess", "typing", "golden_hooks.hosts.agents.decision")
    )
