import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from golden_hooks.baselines.faults import Damage
from golden_hooks.baselines.format.describe import describe_meta_change
from golden_hooks.baselines.format.meta import Meta, dump_meta, parse_meta
from golden_hooks.baselines.format.names import name_problem
from golden_hooks.baselines.output.masks import Mask
from golden_hooks.baselines.output.modes import Comparison

PLAIN = Meta("cmd", "cat é", None, 0, "a" * 64, "2031-01-02T03:04:05.678Z")
FULL = PLAIN._replace(
    stderr_sha256="b" * 64,
    inputs=("*.py",),
    env={"TZ": "UTC"},
    timeout=5,
    serial=True,
    masks=(Mask("a+", None, "noise", True), Mask(None, "uuid", "built in", None)),
    comparison=Comparison("json", 1e-5, 1e-9),
    invariants=("true",),
    oracle="SciPy",
)


def with_keys(**keys):
    return json.dumps(json.loads(dump_meta(PLAIN)) | keys).encode()


def test_a_plain_meta_is_exactly_golden_locks():
    assert dump_meta(PLAIN).decode() == (
        '{\n  "mode": "cmd",\n  "command": "cat é",\n  "file": null,\n  "exitCode": 0,\n'
        f'  "sha256": "{"a" * 64}",\n  "createdAt": "2031-01-02T03:04:05.678Z",\n'
        '  "normalizeEol": false,\n  "stripAnsi": false\n}\n'
    )


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_every_setting_survives_as_editors_save_it(encoding):
    data = dump_meta(FULL).decode().replace("\n", "\r\n").encode(encoding)
    assert parse_meta(data)._replace(record={}) == FULL


def test_unknown_keys_survive_a_rewrite_in_place():
    data = with_keys(owner={"team": "a"}, oracle={"source": "x", "url": "y"}, serial=True)
    written = json.loads(dump_meta(parse_meta(data)._replace(sha256="c" * 64, serial=False)))
    expected = json.loads(data) | {"sha256": "c" * 64}
    del expected["serial"]
    assert list(written.items()) == list(expected.items())


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "not valid JSON"),
        (b"\xff", "not valid JSON"),
        (b"[" * 100_000, "not valid JSON"),
        (b" " * 2_000_000, "larger than 1 MiB"),
        (b"[]", "not a JSON object"),
        (b'{"mode": "cmd", "mode": "file"}', 'duplicate key "mode"'),
        (b"{\n<<<<<<< a\n=======\n>>>>>>> b\n}", "merge conflict"),
        (with_keys(command=None), 'lacks "command"'),
        (with_keys(mode="file"), 'lacks "file"'),
        (with_keys(command="a\0"), '"command" must be'),
        (with_keys(command="\ud800"), '"command" must be'),
        (with_keys(exitCode=False), '"exitCode" must be'),
        (with_keys(sha256="A" * 64), '"sha256" must be'),
        (with_keys(inputs="*.py"), '"inputs" must be'),
        (with_keys(atol=float("nan")), '"atol" must be'),
        (with_keys(rtol=float("inf")), '"rtol" must be'),
        (with_keys(timeout=0), '"timeout" must be'),
        (with_keys(compare="fuzzy"), '"compare" must be'),
        (with_keys(env={"A=B": "c"}), '"env" must be'),
        (with_keys(masks=[{"pattern": "a"}]), '"masks" must be'),
        (with_keys(masks=[{"name": "moon", "why": "x"}]), '"masks" must be'),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_broken_meta_is_damage(data, cause):
    with pytest.raises(Damage, match=cause):
        parse_meta(data)


WORDS = st.sampled_from(
    ["name", "pattern", "why", "source", "varied", "uuid", "file", "", "\ud800"]
)
JUNK = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | WORDS,
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(WORDS, inner, max_size=3),
    max_leaves=5,
)


@settings(max_examples=300)
@given(st.sampled_from([*json.loads(dump_meta(FULL)), "other"]), JUNK, st.integers(0, 2000))
def test_any_value_is_refused_or_survives_a_rewrite(key, value, cut):
    data = json.dumps(json.loads(dump_meta(FULL)) | {key: value}).encode()
    data = data[:cut] + data[cut + 1 :]
    try:
        meta = parse_meta(data)
    except Damage:
        assert describe_meta_change(dump_meta(FULL), data) == []
    else:
        assert parse_meta(dump_meta(meta))[:-1] == meta[:-1]
        assert all(describe_meta_change(dump_meta(FULL), data))


@pytest.mark.parametrize(
    ("change", "sentence"),
    [
        ({"command": "true"}, "the command changed from `cat é` to `true`"),
        ({"exit_code": 1}, "the exit code changed from 0 to 1"),
        ({"masks": FULL.masks[1:]}, "the mask /a+/ (noise) was removed"),
        ({"masks": (*FULL.masks, Mask(".*", why="x"))}, "the mask /.*/ (x) was added"),
        (
            {"comparison": Comparison("json", 0.1, 1e-9)},
            "the tolerance atol was loosened from 1e-05 to 0.1",
        ),
        ({"inputs": ("*.py", "!a.py")}, "the input `!a.py` was added"),
        ({"invariants": ()}, "the invariant `true` was removed"),
        ({"stderr_sha256": None}, "--stderr was turned off"),
        ({"env": {}}, "the environment pin `TZ=UTC` was removed"),
        ({"oracle": None}, "an oracle (SciPy) was overwritten by the program's own output"),
    ],
)
def test_each_change_gets_its_sentence(change, sentence):
    assert describe_meta_change(dump_meta(FULL), dump_meta(FULL._replace(**change))) == [sentence]


def test_new_output_alone_needs_no_sentence():
    assert describe_meta_change(dump_meta(PLAIN), with_keys(sha256="c" * 64)) == []


@pytest.mark.parametrize(
    "name",
    ["", "-a", ".a", "a/b", "a..b", "a\n", "é", "a.", "NUL", "com1.txt", "Config.toml", "REPORT"],
)
def test_names_that_some_system_cannot_hold(name):
    assert name_problem(name, ["report"])


def test_names_that_all_can():
    assert not any(name_problem(name, ["report"]) for name in ("report", "A.v1_2-x", "console"))
    assert name_problem("a" * 129)
