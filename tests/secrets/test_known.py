import json
import shlex

import pytest

from golden_hooks.rewind import surroundings
from golden_hooks.rewind.attempts import proposal
from golden_hooks.rewind.commands import redact_command
from golden_hooks.rewind.passthrough import CommandOutcome
from golden_hooks.rewind.recording import observed_failure
from tests.ledger.driving import rewind
from tests.rewind.support import needs_posix, payloads, stored_text

VALUE = "".join(f"{letter}{letter.upper()}{at}" for at, letter in enumerate("qzvwk"))


@pytest.fixture
def stored(monkeypatch):
    monkeypatch.setattr(surroundings, "environment", lambda *_: {})
    monkeypatch.setattr(surroundings, "git_state", lambda *_: {})
    return lambda words, said: json.dumps(
        observed_failure(words, CommandOutcome(1, said), ".", ".")
    )


@pytest.mark.parametrize(
    "line",
    [
        "curl -sSu admin:{} localhost",
        "curl localhost --user 'admin:{}'",
        "curl -H 'Cookie: a=1; session={}' localhost",
        "mysqldump -u app -p{} shop",
        "sshpass -p {} ssh host",
        "docker login -u me -p '{}'",
        "redis-cli -a {} ping",
        "aws configure set aws_secret_access_key {}",
        "env STRIPE_KEY={} make",
        "login --password 'my {}'",
        "login --password='my {}'",
        "login --token {}",
    ],
)
def test_a_credential_on_a_command_line_is_stored_nowhere(stored, line):
    line = line.format(VALUE)
    echo = f"refused: {line}" if "'" in line else f"refused {VALUE}"
    assert VALUE not in stored(shlex.split(line), echo)
    assert VALUE not in stored(["sh", "-c", line], echo)
    assert VALUE not in json.dumps(proposal(line, line, line))


@pytest.mark.parametrize(
    "line",
    [
        "mkdir -p build/Output2024",
        "docker run -p 8080:8080 -u 1000:100000 image",
        "mysql -p shop_2024 -P33060",
        "mysql -proot",
        'curl -u "admin:$PASSWORD" localhost',
        "curl localhost; sort -u notes:2024-01",
        "env CACHE_KEY=linux-node-modules SSH_KEY=/home/Me/id_25519 make",
    ],
)
def test_what_only_stands_in_such_a_place_stays(stored, line):
    assert redact_command(line) == line
    assert "REDACTED" not in stored(shlex.split(line), line)


@needs_posix
def test_the_value_of_a_secret_variable_is_redacted_wherever_it_is_repeated(folder, monkeypatch):
    monkeypatch.setenv("SHOP_TOKEN", VALUE)
    monkeypatch.setenv("SHOP_SECRET", "development")
    script = 'echo "$SHOP_SECRET refused $SHOP_TOKEN"; exit 1'
    rewind(folder, "run", "sh", "-c", script, VALUE, code=1)
    rewind(folder, "recover", "1", "--cause", f"{VALUE} expired", "--verify-cmd", script)
    rewind(folder, "verify", "1", code=1)
    assert payloads(folder)[-1]["output"] == "development refused [REDACTED]"
    assert VALUE not in stored_text(folder)
