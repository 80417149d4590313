"""Whatever a marker or the config holds: no traceback, and no approval by accident."""

import contextlib
import json
from itertools import product

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from golden_hooks.config import Config, parse_config
from golden_hooks.errors import GoldenHooksError
from golden_hooks.globs import Globs, literal_prefix, plainly_matches, rooted
from golden_hooks.markers.entries import parse_entries
from golden_hooks.markers.marker import InvalidMarker, Step, marker_bytes, marker_path, parse_marker
from tests.markers.test_presets import ambr, jest

STEP = Step("a.golden", "a" * 40, "b" * 40, ("c" * 64,), "100755", {"x": ("d", None)}, 3, True)
STEP = STEP._replace(events=("f",))
MARKER = marker_bytes("Grüße", [STEP], {"corpus": "e"})
SETTINGS = 'default_branch = "trunk"\n\n[guard]\npresets = ["go"]\npaths = ["é/*.txt"]\n'
VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.text(max_size=3),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.text(max_size=2), inner),
    max_leaves=4,
)


@st.composite
def mutated(draw, data):
    start = draw(st.integers(0, len(data)))
    end = draw(st.integers(start, min(start + 8, len(data))))
    return data[:start] + draw(st.binary(max_size=4)) + data[end:]


def sealed(data):
    return marker_path(data, "reason", "2026-01-01"), data


def test_a_marker_reads_back_as_editors_and_checkouts_save_it():
    path, _ = sealed(MARKER)
    for data in (MARKER, MARKER.replace(b"\n", b"\r\n"), b"\xef\xbb\xbf" + MARKER):
        (step,) = parse_marker(path, data)
        assert step._replace(approval=STEP.approval) == STEP
        assert step.approval.reason == "Grüße"


@given(mutated(MARKER).filter(lambda data: data.replace(b"\r\n", b"\n") != MARKER))
def test_any_edit_voids_a_marker(data):
    with pytest.raises(InvalidMarker):
        parse_marker(sealed(MARKER)[0], data)


@pytest.mark.parametrize("data", [b"[" * 100_000, b"1" * 100_000, b"null", b'{"version": 2}'])
def test_hostile_markers_are_invalid(data):
    with pytest.raises(InvalidMarker):
        parse_marker(*sealed(data))


@settings(max_examples=25)
@given(key=st.sampled_from(list(json.loads(MARKER)["changes"][0])), value=VALUES)
def test_a_sealed_marker_with_any_value_in_it_approves_nothing_else(project, key, value):
    document = json.loads(MARKER)
    document["changes"][0] |= {"mode": None, key: value}
    project.git("reset", "--quiet", "--hard")
    project.write(*sealed(json.dumps(document).encode()))
    project.edit("a.golden", 3)
    project.git("add", "--all")
    assert project.refused() == ["a.golden"]


def test_the_config_reads_the_same_as_editors_save_it():
    crlf = SETTINGS.replace("\n", "\r\n")
    forms = (crlf.encode(), crlf.encode("utf-8-sig"), crlf.encode("utf-16"))
    assert {parse_config(data).guard for data in forms} == {parse_config(SETTINGS.encode()).guard}


@given(mutated(SETTINGS.encode()) | st.just(b"a = " + b"[" * 100_000))
def test_any_config_is_read_or_refused(data):
    with contextlib.suppress(GoldenHooksError):
        assert isinstance(parse_config(data), Config)


@given(mutated(jest(a=1, b=2).encode()) | mutated(ambr(a=1, b=2).encode()))
def test_any_snapshot_file_is_parsed_or_taken_as_text(data):
    for path in ("a.snap", "a.ambr"):
        entries = parse_entries(path, data)
        assert entries is None or "" in entries


@settings(max_examples=500)
@given(
    st.lists(st.sampled_from(["a", "b", "/", "*", "**", "?", "[ab]", "\\", " ", "."]), max_size=6),
    st.lists(st.sampled_from(["a", "b", "ab", "a.b"]), min_size=1, max_size=4),
)
def test_the_quick_tests_of_a_glob_never_rule_out_a_match(pieces, parts):
    pattern, path = rooted("".join(pieces)), "/".join(parts)
    globs = Globs([pattern])
    with contextlib.suppress(GoldenHooksError):
        if globs._spec.match_file(path):
            assert globs.might_match(path)
            assert path.startswith(literal_prefix(pattern))


def test_a_plain_match_is_always_a_match():
    names = ("a", "b", "a.b", "ab")
    paths = ["/".join(parts) for depth in (1, 2, 3) for parts in product(names, repeat=depth)]
    patterns = ("*.b", "*b", "/*.b", "a/*.b", "/a/b/*b", "**/a/**", "**/a.b/**", "a/**/*.b", "*")
    plain = [(glob, path) for glob in patterns for path in paths if plainly_matches(glob, path)]
    assert {glob for glob, _ in plain} == set(patterns[:-2])
    assert all(Globs([glob]).matches(path) for glob, path in plain)
