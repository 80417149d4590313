"""Markers that a released version wrote keep approving what they approved, and no more.

`markers/record.sh` wrote each stream, and says what is in it. Add one for a new release; edit none.
"""

import json
from pathlib import Path

import pytest

from tests.guard.project import Project

STREAMS = sorted(Path(__file__).parent.glob("markers/*.fast-import"))
EDITED = {
    "plain": "plain.golden",
    "jest": "__snapshots__/a.test.js.snap",
    "syrupy": "__snapshots__/test_a.ambr",
    "insta": "snapshots/a__total.snap",
}
TOPICS = (
    *EDITED,
    *("baseline", "binary", "mode", "config", "deleted-file", "deleted-entry"),
    *("renamed-file", "renamed-entry", "moved-then-edited", "approved-later", "conflict"),
)
TOPICS_SINCE_2 = (
    *("python", "bound", "replacement", "merged-main"),
    *("moved-then-edited-twice", "renamed-then-edited"),
    *("baseline-settings", "baseline-settings-and-output"),
    *("renumbered-stored", "renumbered-then-edited-stored", "dropped-assertion-stored"),
    *("renumbered-inline", "renumbered-then-edited-inline", "dropped-assertion-inline"),
)
CUMULATIVE = ("cumulative", "cumulative-then-edited", "approved-out-of-order")
only_version_1 = pytest.mark.parametrize("stream", STREAMS[:1], ids=lambda stream: stream.stem)
since_version_2 = pytest.mark.parametrize("stream", STREAMS[1:], ids=lambda stream: stream.stem)


@pytest.fixture(params=STREAMS, ids=lambda stream: stream.stem)
def stream(request):
    return request.param


@pytest.fixture
def project(stream, tmp_path):
    project = Project.create(tmp_path / "project")
    project.git("fast-import", "--quiet", stdin=stream.read_bytes().decode())
    project.git("reset", "--hard")
    return project


def replace(project, path, old, new):
    assert old in project.read(path)
    project.write(path, project.read(path).replace(old, new))


def assert_approved(project, base):
    rules = project.rules(base)
    assert {"marked-update", "replaced-file"} & set(rules)
    assert set(rules) <= {"marked-update", "replaced-file", "renamed-snapshot"}


def assert_approved_however_it_lands(project):
    """As it stands, then squashed onto each base, then rebased."""
    tip = project.git("rev-parse", "HEAD")
    assert_approved(project, "main")
    has_merged_main = project.git("merge-base", "main", tip) == project.git("rev-parse", "main")
    for base in ("main",) if has_merged_main else ("root", "main"):
        project.git("checkout", "--quiet", "--detach", base)
        project.git("merge", "--squash", tip)
        assert project.refused() == []
        project.commit("squashed")
        assert_approved(project, base)
    if not has_merged_main:
        project.git("rebase", "main", tip)
        assert_approved(project, "main")


@pytest.mark.parametrize("topic", TOPICS)
def test_each_kind_of_step_still_approves(project, topic):
    project.switch(f"topic/{topic}")
    assert_approved_however_it_lands(project)


@pytest.mark.parametrize("topic", ["plain", "jest", "baseline", "renamed-file"])
def test_a_formatter_does_not_void_them(project, topic):
    project.switch(f"topic/{topic}")
    for marker in project.markers():
        marker.write_text(json.dumps(json.loads(marker.read_bytes()), indent=4, sort_keys=True))
    project.commit("format")
    assert_approved_however_it_lands(project)


def test_a_formatter_does_not_make_an_old_one_new(project):
    updated = project.read("plain.golden")
    project.git("checkout", "root", "--", "plain.golden")
    project.approve()
    project.commit("back")
    project.branch("work")
    project.write("plain.golden", updated)
    for marker in project.markers():
        marker.write_text(json.dumps(json.loads(marker.read_bytes())))
    project.commit("format, and update again")
    assert project.refused("main") == ["plain.golden"]


@pytest.mark.parametrize("old", ["second", "row 15"], ids=["same line", "another line"])
@pytest.mark.parametrize("topic", EDITED)
def test_beside_a_new_marker_for_the_same_expectation(project, topic, old):
    project.switch(f"topic/{topic}")
    replace(project, EDITED[topic], f"{topic} {old}", f"{topic} third")
    assert project.approve().markers
    project.commit()
    assert_approved_however_it_lands(project)


@pytest.mark.parametrize("topic", ["jest", "syrupy"])
def test_beside_a_new_marker_for_a_one_line_entry(project, topic):
    project.switch(f"topic/{topic}")
    replace(project, EDITED[topic], "121", "123")
    assert project.approve().markers
    project.commit()
    assert_approved_however_it_lands(project)


def test_after_a_new_marker_on_the_same_branch(project):
    project.branch("work", "root")
    replace(project, "plain.golden", "row 15", "newer")
    project.approve()
    project.commit()
    project.git("cherry-pick", "root..topic/plain")
    assert_approved_however_it_lands(project)


@pytest.mark.parametrize("topic", EDITED)
def test_they_do_not_cover_a_later_edit(project, topic):
    project.switch(f"topic/{topic}")
    replace(project, EDITED[topic], f"{topic} row 15", f"{topic} unapproved")
    project.commit()
    assert project.refused("main") == [EDITED[topic]]
    project.git("rebase", "main")
    assert project.refused("main") == [EDITED[topic]]


@only_version_1
def test_a_rename_with_an_edit_was_recorded_as_a_deletion_and_draws_a_warning(project):
    project.switch("topic/renamed-file")
    assert project.refused("main") == []
    assert "replaced-file" in project.rules("main")


@since_version_2
@pytest.mark.parametrize("topic", TOPICS_SINCE_2)
def test_each_later_kind_of_step_still_approves(project, topic):
    project.switch(f"topic/{topic}")
    assert_approved_however_it_lands(project)


@since_version_2
@pytest.mark.parametrize("topic", CUMULATIVE)
def test_a_cumulative_step_approves_the_change_that_it_was_written_for(project, topic):
    project.switch(f"topic/{topic}")
    assert_approved(project, "main")
    project.git("rebase", "main")
    project.cli("approve", "--again", "--if-any")
    project.commit()
    assert_approved(project, "main")


@since_version_2
@pytest.mark.parametrize("topic", CUMULATIVE)
def test_a_cumulative_step_survives_an_edit_elsewhere_in_the_value(project, topic):
    project.switch(f"topic/{topic}")
    assert_approved_however_it_lands(project)


@since_version_2
@pytest.mark.parametrize(
    ("topic", "path", "old", "new"),
    [
        ("renamed-file", "moved.golden", "row 18", "unapproved"),
        ("renamed-entry", EDITED["jest"], "121", "666"),
        ("moved-then-edited-twice", "moved.golden", "row 18", "unapproved"),
        ("cumulative", "plain.golden", "row 18", "unapproved"),
        ("cumulative-then-edited", "plain.golden", "plain first", "plain row 6"),
        ("replacement", "other.golden", "row 18", "unapproved"),
        ("baseline-settings", ".golden/report/meta.json", "0.5", "500"),
        ("renumbered-stored", "__snapshots__/sums.test.js.snap", "`19`", "`21`"),
        ("renumbered-inline", "inline.test.js", "`19`", "`21`"),
        ("python", "test_page.py", "row 18", "unapproved"),
        ("bound", "plain.golden", "row 18", "line 18"),
    ],
)
def test_no_later_kind_of_step_covers_another_edit(project, topic, path, old, new):
    project.switch(f"topic/{topic}")
    replace(project, path, old, new)
    project.commit()
    assert len(set(project.refused("main"))) == 1
    project.git("rebase", "main")
    assert len(set(project.refused("main"))) == 1


@since_version_2
def test_a_resolution_does_not_cover_the_edit_before_it(project):
    project.switch("unapproved")
    assert project.rules("main") == ["unmarked-update"]


@since_version_2
@pytest.mark.parametrize(("text", "code"), [("line 10", 0), ("line ten", 2)])
def test_a_stored_bound_limits_what_is_approved_again(project, text, code):
    replace(project, "plain.golden", "plain row 10", "plainer row 10")
    project.approve()
    project.commit()
    project.switch("topic/bound")
    project.git("merge", "main", code=1)
    project.git("checkout", "--theirs", "plain.golden")
    replace(project, "plain.golden", "row 10", text)
    project.commit()
    assert project.refused("main") == ["plain.golden"]
    project.cli("approve", "--again", code=code)
    project.commit()
    assert project.refused("main") == (["plain.golden"] if code else [])
