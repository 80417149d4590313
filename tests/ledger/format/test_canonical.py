import json
import random
import struct
import subprocess

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from golden_hooks.ledger.format import events, parsing
from golden_hooks.ledger.format.canonical import (
    canonical,
    canonical_bytes,
    quick_canonical,
    sha,
    stringify,
)
from golden_hooks.ledger.format.events import Head
from golden_hooks.ledger.format.records import record_bytes
from tests.programs import needs

AWKWARD = '09ae.,:"\\/\n\x00\x1f\x7f\x85é\u2028\ue000\uff5e\ufeff\U0001f600\ud83d\ude00'
NUMBERS = [1.0, -0.0, 1e21, 1e20, 1e16, 1e-6, 1e-7, 0.1 + 0.2, 2**53, 2**53 + 1, 2**63, 10**25]
NODE = r"""
const sorted = v => Array.isArray(v) ? `[${v.map(sorted)}]` : v && typeof v === "object"
  ? `{${Object.keys(v).sort().map(k => JSON.stringify(k) + ":" + sorted(v[k]))}}`
  : JSON.stringify(v);
const values = JSON.parse(require("fs").readFileSync(0, "utf8"));
console.log(JSON.stringify(values.map(v => [sorted(v), JSON.stringify(v, null, 2)])));
"""


def random_value(chance, depth=0):
    def text():
        return "".join(chance.choices(AWKWARD, k=chance.randrange(4)))

    kind = chance.randrange(9 if depth < 3 else 6) if depth else 8
    if kind >= 7:
        keys = [chance.choice([text(), str(chance.randrange(12))]) for _ in range(4)]
        # JavaScript sees one key where Python holds a surrogate pair apart.
        keys = json.loads(json.dumps(keys[: chance.randrange(5)]))
        return {key: random_value(chance, depth + 1) for key in keys}
    if kind == 6:
        return [random_value(chance, depth + 1) for _ in range(chance.randrange(3))]
    any_double = struct.unpack("d", chance.randbytes(7) + bytes([chance.randrange(127)]))[0]
    scaled = chance.randrange(-999, 999) * 10.0 ** chance.randrange(-10, 24)
    plain = chance.choice([None, True, False, chance.randrange(-99, 99)])
    return [text(), text(), chance.choice(NUMBERS), any_double, scaled, plain][kind]


@pytest.mark.parametrize(
    ("value", "written"),
    [
        (
            [1.0, -0.0, 1e21, 1.5e-7, 1e-6, 1e20],
            "[1,0,1e+21,1.5e-7,0.000001,100000000000000000000]",
        ),
        ([2**53 + 1, 2**63], "[9007199254740992,9223372036854776000]"),
        ({"\uff5e": 1, "\U0001f600": 2, "9": 3, "10": 4}, '{"10":4,"9":3,"😀":2,"\uff5e":1}'),
        ("\ud83d \ud83d\ude00 \x1f\x7f/\u2028", '"\\ud83d 😀 \\u001f\x7f/\u2028"'),
    ],
)
def test_known_spellings(value, written):
    assert canonical(value) == written


@pytest.mark.parametrize("number", [float("nan"), float("inf"), 10**400])
def test_what_json_cannot_spell_is_an_error(number):
    with pytest.raises(ValueError, match="no spelling"):
        canonical_bytes({"n": number})


def test_a_lone_surrogate_is_hashed_as_the_replacement_character():
    assert sha("a\ud83d") == sha("a\ufffd")


@needs("node")
def test_agrees_with_node():
    chance = random.Random(6)
    values = [random_value(chance) for _ in range(4000)]
    done = subprocess.run(
        ["node", "-e", NODE], input=json.dumps(values).encode(), capture_output=True, check=True
    )
    for value, (compact, indented) in zip(values, json.loads(done.stdout), strict=True):
        assert canonical(value) == compact
        assert canonical_bytes(value) == compact.encode()
        assert stringify(value, indent=True) == indented
        assert record_bytes(value) == indented.encode()


def test_the_fast_path_never_disagrees_with_the_exact_one():
    chance, taken = random.Random(7), 0
    for _ in range(2500):
        event = events.seal(Head(), "note", "1", random_value(chance))
        # Python's spelling is canonical for some values, and only looks so for others.
        lookalike = json.dumps(event, sort_keys=True, separators=(",", ":"), ensure_ascii=False)
        for line in (events.encode(event)[:-1], lookalike.encode("utf-8", "backslashreplace")):
            exact, quick = events.decode_exactly(line), events.decode_quickly(line)
            assert exact[1] == event["eventHash"]
            assert quick in (None, exact)
            taken += quick is not None
    assert 1000 < taken < 4000


@pytest.mark.parametrize(
    ("payload", "is_quick"),
    [
        ({"output": '⚠\ufe0f 🚨": \\', "z": "🚨"}, True),
        ({'🚨\\"': 1, "\uff5e": 2}, False),
        ({"a": "🚨\\", "b": {"🚨": 1, "\uff5e": 2}}, False),
    ],
)
def test_only_an_emoji_in_a_key_leaves_the_fast_path(payload, is_quick):
    assert (quick_canonical(payload) is not None) == is_quick
    assert canonical_bytes(payload) == canonical(payload).encode()


@settings(max_examples=150)
@given(st.floats(allow_nan=False, allow_infinity=False))
def test_numbers_survive_a_round_trip(number):
    assert float(parsing.parse(canonical(number).encode())) == number
