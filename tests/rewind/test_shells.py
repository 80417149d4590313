"""The hooks, in real interactive shells."""

import os
import re
import subprocess

import pytest

from tests.ledger.builder import JOURNAL, github_token
from tests.ledger.driving import rewind
from tests.programs import program
from tests.rewind.support import needs_posix, payloads, stored_text

pytestmark = needs_posix
FLAGS = {"bash": ["--norc", "--noprofile", "-i"], "zsh": ["-f", "-i"]}


def typed(folder, shell, lines, home):
    """A session of its own has no terminal, so the shell reads these lines as if typed."""
    quiet = {"POWERSHELL_TELEMETRY_OPTOUT": "1", "POWERSHELL_UPDATECHECK": "Off", "TERM": "dumb"}
    done = subprocess.run(
        shell,
        cwd=folder.path,
        input="".join(f"{line}\n" for line in lines),
        env=os.environ | quiet | {"HOME": str(home), "HISTFILE": os.devnull},
        capture_output=True,
        text=True,
        start_new_session=True,
        timeout=120,
    )
    return done.stdout + done.stderr


def recorded(folder):
    return [(payload["fullCommand"], payload["exitCode"]) for payload in payloads(folder)]


@pytest.mark.parametrize("name", FLAGS)
def test_bash_and_zsh(repo, tmp_path, name):
    shell = [program(name), *FLAGS[name]]
    (home := tmp_path / "home").mkdir()
    repo.write("hook.sh", rewind(repo, "hook", name).stdout)
    repo.write("golden_hooks/__init__.py", "open('imported', 'w')")
    lines = [
        'set -u; HISTCONTROL=ignorespace; precmd() { echo "theirs=$?"; }; PROMPT_COMMAND=precmd',
        ". ./hook.sh; . ./hook.sh",
        f"sh -c 'sleep .2; exit 3' {github_token()} '$(touch run)'",
        "",
        'echo "kept=$?"',
        " sh -c 'exit 4'",
        "sh -c 'exit 130'",
        "rewind() { return 5; }; true",
        "rewind run x",
        f"cd {home} && sh -c 'exit 6'",
        f"cd {repo.path}; echo broken >> {JOURNAL}; sh -c 'exit 7'",
        'echo "kept=$?"',
    ]
    output = typed(repo, shell, lines, home)
    assert all(said in output for said in ("theirs=3", "kept=3", "kept=7"))
    assert not any(said in output for said in ("Traceback", "unbound", "parameter not")), output
    assert re.findall("rewind:.*", output) == ["rewind: recorded incident 1"]
    repo.write(JOURNAL, repo.read(JOURNAL).removesuffix("broken\n"))
    assert recorded(repo) == [("sh -c sleep .2; exit 3 [REDACTED_GITHUB_TOKEN] $(touch run)", 3)]
    assert 200 <= payloads(repo)[0]["durationMs"] < 120_000
    assert github_token() not in stored_text(repo)
    assert repo.git("status", "--porcelain") == "?? golden_hooks/\n?? hook.sh"
    assert not list(home.iterdir())


def test_powershell(repo, tmp_path):
    shell = [program("pwsh"), "-NoProfile", "-NoLogo"]
    lines = [
        'Set-StrictMode -Version Latest; function prompt { "theirs=$? " }',
        "1..2 | % { rewind hook powershell | Out-String | Invoke-Expression }",
        "sh -c 'sleep .2; exit 3' caf\u00e9",
        '"kept=$? $LASTEXITCODE"',
        "Get-Item absent",
        "",
        "exit",
    ]
    output = typed(repo, shell, lines, tmp_path)
    assert "theirs=False" in output and "kept=False 3" in output
    assert recorded(repo) == [("sh -c sleep .2; exit 3 caf\u00e9", 3), ("Get-Item absent", 1)]
    assert re.findall(r"rewind: recorded incident (\d)", output) == ["1", "2"]
    assert 200 <= payloads(repo)[0]["durationMs"] < 120_000


def test_record_by_hand_is_silent_and_recognised_by_run(folder):
    words = ["sh", "-c", "echo no >&2; exit 2"]
    flags = ["--cmd", "sh -c 'echo no >&2; exit 2'", "--stderr", "no", "--duration", "9"]
    for code in ("0", "2"):
        assert rewind(folder, "hook", "record", "--exit", code, *flags).output == ""
    assert "seen 2 times" in rewind(folder, "run", *words, code=2).stderr
    assert folder.run("sh", "-c", "rewind hook record --exit 1 <&-").output == ""
    assert "--exit" in rewind(folder, "hook", "record", code=2).stderr
    assert "choose from" in rewind(folder, "hook", "fish", code=2).stderr


def test_json_is_one_object_here_too(folder):
    assert "hook record" in rewind(folder, "hook", "bash", "--json").json["script"]
    record = ("hook", "record", "--json", "--cmd", "make", "--exit")
    assert rewind(folder, *record, "0").json == {"status": "success", "data": None}
    assert rewind(folder, *record, "2").json["data"]["id"] == "1"
