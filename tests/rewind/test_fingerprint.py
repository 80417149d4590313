import json

import pytest

from golden_hooks.ledger.format.canonical import sha
from golden_hooks.rewind.output import clean, fingerprint, normalized_error, snippet


def named(stderr, words=("npm", "test"), code=1):
    return fingerprint(words, code, None, normalized_error(stderr, ""))


def test_rewinds_own_vectors_match(fixtures):
    vectors = json.loads((fixtures / "rewind/fingerprints.json").read_bytes())["vectors"]
    assert len(vectors) > 30
    for vector in vectors:
        given = vector["input"]
        error = normalized_error(given["stderr"], given["stdout"])
        words = [given["command"], *given["args"]]
        found = fingerprint(words, given["exitCode"], given["signal"], error)
        assert {"fingerprint": found, "normalizedError": error} == vector["expected"], vector[
            "name"
        ]


def test_the_program_counts_by_its_name_and_the_rest_as_it_is():
    assert named("") == "69252356d59f4169" == named("", ("/usr/bin/NPM.cmd", " test "))
    others = [named("x"), named("", ("npm", "Test")), named("", code=2), named("")]
    assert len(set(others)) == 4


@pytest.mark.parametrize(
    ("output", "normalized"),
    [
        ("id 123e4567-e89b-42d3-a456-426614174000", "id <UUID>"),
        ("2026-01-02T03:04:05.678Z at 10:11:12", "<TIMESTAMP> at <TIME>"),
        ("Tue, 6 Jan 2026 10:11:12 GMT", "<TIMESTAMP>"),
        ("0xc000012345 +0x1d", "<HEX_ADDR> +0x1d"),
        ("[pid 7] (pid=8) PID: 9", "[pid <PID>] (pid=<PID>) pid <PID>"),
        (r"C:\Users\a\Temp\x.js D:\src\a.js /tmp/a/b", r"<TEMP_PATH> D:\src\a.js <TEMP_PATH>"),
        ("took 1.5 s (20ms)  \r\nport 5432", "in <DURATION> (<DURATION>)\nport 5432"),
        ("thread 'main' (81) panicked at a.rs:1:2:", "thread 'main' panicked at a.rs:1:2:"),
    ],
)
def test_what_varies_between_runs_is_normalised(output, normalized):
    assert normalized_error(" \n", output) == normalized


def test_cleaning_drops_escapes_and_controls():
    dirty = "\x1b]0;title\x07\x1b[1;31mred\x1b[0m\r\n\x1bPdata\x1b\\a\rb\x00\x7f\t\x1b"
    assert clean(dirty) == "red\na\nb\t"


def test_a_snippet_counts_utf16_units_and_stays_valid_text():
    assert snippet("a" * 81920) == "a" * 81920
    text = "a" + "\U0001f389" * 50_000
    cut = snippet(text)
    assert f"\ufffd\n... [18081 bytes omitted; full output SHA-256: {sha(text)}] ...\n" in cut
    assert cut.encode().endswith("\U0001f389".encode() * 8192)


@pytest.mark.parametrize(
    "unit", ["c:\\", "/var/folders/", "\x1b]", "\x1bP", "pid ", "in 1", "( ", " ", "1", "Mon, "]
)
def test_repetitive_output_does_not_hang(unit):
    assert len(named(clean(unit * 60_000))) == 16
