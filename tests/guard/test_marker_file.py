"""Whatever a marker holds: no traceback, and no approval by accident."""

import contextlib
import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from golden_hooks.guard.marker import InvalidMarker, marker_file, parse_marker
from golden_hooks.guard.model import Address, Approval, Edit, Step
from tests.guard.project import mutated, sealed

APPROVAL = Approval("marker", "", "Grüße", {"corpus": "e"}, "claude", (("1.0", "1.1"),), "c" * 40)
STEP = Step(
    Address("a.golden", "é 1"),
    "a" * 40,
    "b" * 40,
    Edit(5, ("0123456789abcdef",)),
    target=Address("b.golden"),
    origin=Address("c.golden", "x"),
    mode="100755",
    kind="cumulative",
    size=3,
    events=("f",),
)
PATH, MARKER = marker_file(APPROVAL, [STEP], "2026-01-01")
VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.text(max_size=3),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.text(max_size=2), inner),
    max_leaves=4,
)


def test_a_marker_reads_back_as_editors_checkouts_and_formatters_save_it():
    reflowed = json.dumps(json.loads(MARKER), indent=4, sort_keys=True)
    forms = (MARKER.replace(b"\n", b"\r\n"), b"\xef\xbb\xbf" + MARKER, reflowed.encode("utf-16"))
    for data in (MARKER, reflowed.encode(), *forms):
        assert parse_marker(PATH, data).steps == [
            STEP._replace(approval=APPROVAL._replace(source=PATH))
        ]


@given(mutated(MARKER))
def test_any_edit_of_its_content_voids_a_marker(data):
    with contextlib.suppress(InvalidMarker):
        parse_marker(PATH, data)
        assert json.loads(data) == json.loads(MARKER)


@pytest.mark.parametrize("data", [b"[" * 100_000, b"1" * 100_000, b"null", b'{"version": 2}'])
def test_hostile_markers_are_invalid(data):
    with pytest.raises(InvalidMarker):
        parse_marker(PATH, data)


def test_a_marker_with_two_reasons_is_invalid():
    with pytest.raises(InvalidMarker, match='duplicate key "reason"'):
        parse_marker(PATH, MARKER.replace(b'"reason"', b'"reason": "other", "reason"'))


def test_a_marker_from_a_later_version_says_to_upgrade(project):
    project.write(*sealed({"version": 4, "approves": "anything"}))
    (warning,) = project.judge().findings
    assert (warning.rule, warning.hint) == ("marker-invalid", "Upgrade golden-hooks here.")


@settings(max_examples=20)
@given(key=st.sampled_from(list(json.loads(MARKER)["changes"][0])), value=VALUES)
def test_a_sealed_marker_with_any_value_in_it_approves_nothing_else(project, key, value):
    document = json.loads(MARKER)
    document["changes"][0] |= {"mode": None, "entry": None, key: value}
    project.git("reset", "--quiet", "--hard")
    project.write(*sealed(document))
    project.edit("a.golden", 3)
    project.git("add", "--all")
    assert project.refused() == ["a.golden"]


@pytest.mark.parametrize("name", ["\ud800", "a\0b"])
@pytest.mark.parametrize("key", ["path", "renamed", "was"])
def test_a_marker_with_an_impossible_path_is_a_warning_that_names_it(project, key, name):
    document = json.loads(MARKER)
    document["changes"][0][key] = name if key == "path" else {"path": name}
    path, data = sealed(document)
    project.write(path, data)
    assert [(it.rule, it.path) for it in project.judge().findings] == [("marker-invalid", path)]
