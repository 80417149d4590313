"""An approval follows its own expectation when the base renames or renumbers, and no other."""

import pytest

from tests.guard.project import JEST, SNAP, approved, hook_refuses, inline, jest, started, stored

CONFIG = f"{JEST}inline = true\n"


def user(name, admin):
    return f'\n{{\n  "admin": {admin},\n  "age": 3,\n  "city": "x",\n  "name": "{name}",\n}}\n'


def rebased(path, start, edit, *on_main):
    """The branch's marker for `edit`, on top of these later states of main."""
    project = started(path, start, CONFIG)
    approved(project, edit, "alice is an admin")
    (marker,) = project.markers()
    content = marker.read_bytes()
    project.switch("main")
    for files in on_main:
        project.commit("main moves on", files)
    project.branch("rebased")
    project.write(marker, content)
    return project


def verdicts(project, files):
    for name, content in files.items():
        project.write(name, content)
    hook = hook_refuses(project)
    project.commit()
    return bool(hook), bool(project.refused("main"))


@pytest.mark.parametrize("layout", [stored, inline])
@pytest.mark.parametrize(("guest", "alice"), [("false", "true"), ("true", "false")])
def test_the_base_adds_a_like_value_under_the_approved_number(tmp_path, layout, guest, alice):
    def both(guest, alice):
        return layout(("guest", user("guest", guest)), ("alice", user("alice", alice)))

    start, edit = (layout(("alice", user("alice", admin))) for admin in ("false", "true"))
    project = rebased(tmp_path, start, edit, both("false", "false"))
    assert verdicts(project, both(guest, alice)) == (guest == "true",) * 2


@pytest.mark.parametrize(
    ("layout", "guest", "alice", "is_refused"),
    [
        (inline, "false", "true", False),
        (inline, "true", "false", True),
        (inline, "true", "true", True),
        # A snapshot file does not say which of two equal values is the new one.
        (stored, "false", "true", True),
        (stored, "true", "false", True),
    ],
)
def test_the_base_adds_an_equal_value(tmp_path, layout, guest, alice, is_refused):
    start, edit = layout(("alice", "false")), layout(("alice", "true"))
    project = rebased(tmp_path, start, edit, layout(("guest", "false"), ("alice", "false")))
    assert verdicts(project, layout(("guest", guest), ("alice", alice))) == (is_refused,) * 2


def test_an_equal_value_that_moves_up_does_not_take_the_approval(tmp_path):
    start, edit = (stored(("alice", admin), ("guest", "false")) for admin in ("false", "true"))
    project = rebased(tmp_path, start, edit, stored(("guest", "false")))
    assert verdicts(project, stored(("guest", "true"))) == (True, True)


def test_a_common_value_under_a_new_name_is_another_test(tmp_path):
    def files(*entries):
        return {SNAP: jest(("count 1", 7), *entries)}

    start, edit = files(("admin 1", "false")), files(("admin 1", "true"))
    project = rebased(tmp_path, start, edit, files(), files(("guest 1", "false")))
    assert verdicts(project, files(("guest 1", "true"))) == (True, True)


def test_a_distinctive_value_under_a_new_name_is_the_same_test(tmp_path):
    def files(name, admin):
        return {SNAP: jest((name, user("alice", admin)))}

    project = rebased(tmp_path, files("a 1", "false"), files("a 1", "true"), files("b 1", "false"))
    assert verdicts(project, files("b 1", "true")) == (False, False)


def test_reordered_assertions_do_not_pass_an_approval_on(tmp_path):
    project = started(tmp_path, inline(("admin", "false"), ("guest", "false")), CONFIG)
    approved(project, inline(("admin", "true"), ("guest", "false")))
    assert verdicts(project, inline(("guest", "true"), ("admin", "false"))) == (True, True)


def test_the_approval_of_a_branchs_own_value_covers_none_of_the_bases(tmp_path):
    project = started(tmp_path, inline(("old", "false")), CONFIG)
    project.commit("assert more", inline(("new", "false"), ("old", "false")))
    approved(project, inline(("new", "true"), ("old", "false")))
    assert project.refused("main") == []
    assert verdicts(project, inline(("new", "true"), ("old", "true"))) == (True, True)


def test_an_edit_that_the_base_made_too_does_not_move_to_a_new_row(tmp_path):
    def rows(*admins):
        row = '{{\n  "name": {},\n  "active": true,\n  "admin": {},\n  "role": "user"\n}}\n'
        return {
            SNAP: jest(("users 1", "\n" + "".join(row.format(*it) for it in enumerate(admins))))
        }

    project = rebased(tmp_path, rows("false"), rows("true"), rows("true", "false"))
    assert verdicts(project, rows("true", "true")) == (True, True)
