"""Version 3 of the marker: any reason is valid, and all the rest is as sealed as in version 2."""

import contextlib
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from golden_hooks.guard.marker import InvalidMarker, UnfinishedMarker, parse_marker
from golden_hooks.guard.marker_v3 import DIVIDER, below_reason
from tests.guard.log.support import logged
from tests.guard.project import mutated, sealed
from tests.guard.test_marker_file import MARKER


def form_of(stored):
    """The path of a typed marker with the steps of a stored one, and its text below the reason."""
    document = json.loads(stored)
    facts = {"version": 3, "after": document["after"]}
    path, _ = sealed({**facts, "changes": document["changes"]})
    return path.replace(".json", ".marker"), below_reason(facts, document["changes"])


PATH, FORM = form_of(MARKER)
REASONS = [
    'say "VAT", not \\tax\\',
    "first line\n\n  second line\n# third",
    "税率が上がる, المعدل, 💶",
    '{"version": 3, "changes": []}',
    f"quoting\n{DIVIDER}\nthe line",
    "Here is why it changed: VAT",
]


@pytest.mark.parametrize("reason", REASONS)
def test_any_reason_reads_back_as_editors_save_it(reason):
    text = reason + FORM
    forms = [text, text.replace("\n", "\r\n"), text.rstrip(), f"\n{text}\n\n", f"\ufeff{text}"]
    forms.append(reason + FORM.replace("the text", "the\xa0text"))
    forms.append(reason + FORM.lstrip())  # Typed over the line ends too.
    for data in (*map(str.encode, forms), text.encode("utf-16")):
        marker = parse_marker(PATH, data)
        assert marker.approval.reason == reason
        assert [step.address.entry for step in marker.steps] == ["é 1"]


@given(st.binary())
def test_whatever_bytes_follow_a_word_it_is_valid(typed):
    assert parse_marker(PATH, b"VAT " + typed + FORM.encode()).approval.reason.startswith("VAT")


@pytest.mark.parametrize(
    "reason", ["WHY IT CHANGED", "why it changed.", "VAT\nWHY IT CHANGED", "", " \u200b\n"]
)
def test_without_a_reason_of_ones_own_it_is_unfinished(reason):
    with pytest.raises(UnfinishedMarker):
        parse_marker(PATH, (reason + FORM).encode())


@given(mutated(FORM.encode()))
def test_any_edit_of_its_steps_voids_it(form):
    with contextlib.suppress(InvalidMarker):
        assert (
            parse_marker(PATH, b"VAT" + form).steps[0][:-1]
            == (parse_marker(PATH, f"VAT{FORM}".encode()).steps[0][:-1])
        )


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (FORM.replace(DIVIDER, "VAT"), "dividing line, which starts with `---`, was changed"),
        (f"{FORM}VAT rises\n", "below the dividing line, it is not valid JSON"),
    ],
)
def test_a_reason_in_the_wrong_place_names_the_cause(text, cause):
    with pytest.raises(InvalidMarker, match=cause):
        parse_marker(PATH, text.encode())


def test_the_sealed_reason_of_version_2_cannot_be_typed_over():
    path, data = sealed(json.loads(MARKER))
    with pytest.raises(InvalidMarker, match="unknown in a file of this name"):
        parse_marker(path.replace(".json", ".marker"), f"other\n{DIVIDER}\n".encode() + data)


@pytest.mark.parametrize("inside", ["", "/my reason.json"], ids=["file", "folder"])
def test_it_counts_once_the_reason_is_typed_and_only_once(project, inside):
    project.branch("work")
    project.edit("a.golden", 3)
    project.commit()
    (stored,) = project.approve(base="main").markers
    path, form = form_of(project.read(stored))
    path += inside
    project.git("rm", "--force", stored)
    project.commit("follow the link", {path: f"WHY IT CHANGED{form}"})
    refusal, warning = project.judge(base="main").findings
    assert (refusal.rule, warning.rule) == ("unmarked-update", "marker-invalid")
    assert warning.hint.startswith("Edit it")

    project.commit("type the reason", {path: f"VAT rises{form}"})
    assert (project.refused("main"), project.reasons("main")) == ([], ["VAT rises"])
    project.switch("main")
    project.git("merge", "--no-ff", "work")
    assert logged(project, "a.golden")[0] == ("rewritten", "approved", "VAT rises")

    project.git("checkout", "main~", "--", "a.golden")
    project.approve()
    project.commit("back")
    for is_pruned in (False, True):
        if is_pruned:
            assert path in project.cli("prune").stdout
            project.commit("prune")
        project.branch(f"again-{is_pruned}")
        project.edit("a.golden", 3)
        project.commit("reuse", {path.replace("/x-", "/y-"): f"another reason{form}"})
        assert project.refused("main") == ["a.golden"]
        project.switch("main")
