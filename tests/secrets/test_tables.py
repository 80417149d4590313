"""The writers and the hook, against tables of credentials and of harmless lines."""

import base64
import json
from pathlib import Path
from urllib.parse import quote

import pytest

from golden_hooks.secrets.detection import find_secrets, leaked_kind
from golden_hooks.secrets.redaction import Redactor, redact
from tests.ledger.builder import noise

VALUES = {
    "<P>": "Winter" + "Moon42",
    "<S>": "p@ss(Lm9" + "&#Vt4!x",
    "<W>": "purple" + "horse",
    "<T>": noise(40, seed=5),
    "<H>": noise(32, "0123456789abcdef"),
}


def table(name):
    lines = (Path(__file__).parent / name).read_text("utf-8").splitlines()
    return [line for line in lines if not line.startswith("# ")]


def filled(line):
    for mark, value in {**VALUES, "<N>": "\n", "<>": ""}.items():
        line = line.replace(mark, value)
    return line


def is_stored(text):
    """Whether either end of any value is in it."""
    return any(end in text for value in VALUES.values() for end in (value[:5], value[-5:]))


def test_the_writers_store_no_credential():
    lines = table("credentials.txt")
    assert len(lines) >= 80
    assert all(is_stored(filled(line)) for line in lines)
    assert [line for line in lines if is_stored(redact(f"start\n{filled(line)}\nend"))] == []
    assert find_secrets(redact(filled("\n".join(lines)))) == []


def test_the_hook_refuses_no_harmless_line():
    lines = table("harmless.txt")
    assert len(lines) >= 100
    assert [line for line in lines if find_secrets(line) or leaked_kind({"output": line})] == []
    assert find_secrets("\n".join(lines)) == []


def test_the_writers_leave_harmless_lines_alone():
    assert [redact(line) for line in table("harmless.txt") if redact(line) != line] == []


@pytest.mark.parametrize("value", VALUES.values())
def test_a_known_value_is_redacted_in_any_spelling(value):
    redactor = Redactor(environment={"DB_PASSWORD_PROD": value})
    split = f"{value[:6]}\x1b[1m{value[6:]}"
    for spelling in (value, quote(value), json.dumps(value)[1:-1], split):
        assert redactor.data(b"\xff got " + spelling.encode()) == b"\xff got [REDACTED]"
    for user in ("a", "ab", "abc"):
        encoded = base64.b64encode(f"{user}:{value}".encode()).decode()
        assert "[REDACTED]" in redactor.text(encoded)


def test_a_known_value_does_not_hide_the_rest_of_a_longer_credential():
    redactor = Redactor(environment={"DB_PASSWORD": VALUES["<P>"]})
    assert redactor.text(filled("api_key=<P><T>")) == "api_key=[REDACTED]"


def test_arguments_keep_their_number():
    words = ["mysql", "-pab1", "--password", "", filled("--token=<T>"), "shop"]
    redacted = ["mysql", "-p[REDACTED]", "--password", "", "--token=[REDACTED]", "shop"]
    assert Redactor(words).arguments(words) == redacted


@pytest.mark.parametrize("value", ["correct-horse", "super_secret", "my.bad.pass"])
def test_a_given_passphrase_is_redacted_although_it_has_a_messages_word(value):
    assert value not in Redactor(environment={"PGPASSWORD": value}).text(f"using {value}")
