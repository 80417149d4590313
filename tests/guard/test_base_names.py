"""An approval follows its own expectation when the base renames or renumbers, and no other."""

import pytest

from golden_hooks.expectations.insta import files_of_test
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


def test_the_base_renames_the_test_and_gives_its_name_to_a_like_one(tmp_path):
    def files(*users):
        return {SNAP: jest(*((name, user(who, admin)) for name, who, admin in users))}

    start, edit = files(("t 1", "alice", "false")), files(("t 1", "alice", "true"))
    later = files(("t 1", "guest", "false"), ("u 1", "alice", "false"))
    project = rebased(tmp_path, start, edit, later)
    moved = files(("t 1", "guest", "true"), ("u 1", "alice", "false"))
    assert verdicts(project, moved) == (True, True)


def test_the_base_shifts_a_value_and_keeps_the_count(tmp_path):
    start, edit = (stored(("alice", admin), ("x", "1")) for admin in ("false", "true"))
    project = rebased(tmp_path, start, edit, stored(("guest", "false"), ("alice", "false")))
    assert verdicts(project, stored(("guest", "true"), ("alice", "false"))) == (True, True)


def test_the_base_puts_another_expression_in_its_place(tmp_path):
    start, edit = inline(("alice", "false")), inline(("alice", "true"))
    project = rebased(tmp_path, start, edit, inline(("guest", "false")))
    assert verdicts(project, inline(("guest", "true"))) == (True, True)


def test_an_approved_removal_does_not_cover_that_of_a_new_twin(tmp_path):
    start, edit = inline(("alice", "false"), ("x", "1")), inline(("x", "1"))
    later = inline(("guest", "false"), ("alice", "false"), ("x", "1"))
    assert verdicts(rebased(tmp_path, start, edit, later), start) == (True, True)


def insta(*checks):
    """One test with a file for each (expression, value)."""
    files = {"lib.rs": f"// {len(checks)} assertions\n"}
    for path, (expression, value) in zip(files_of_test("snapshots/t"), checks, strict=False):
        files[path] = f"---\nsource: lib.rs\nexpression: {expression}\n---\n{value}\n"
    return files


def test_a_value_that_moves_up_into_the_approved_file(tmp_path):
    start = insta(("admin", "false"), ("guest", "false"))
    project = started(tmp_path, start, '[guard]\npresets = ["insta"]\n')
    approved(project, insta(("admin", "true"), ("guest", "false")))
    project.switch("main")
    project.remove("snapshots/t-2.snap")
    project.commit("drop the first", insta(("guest", "false")))
    project.branch("rebased")
    project.git("checkout", "work", "--", ".golden/.updates")
    assert verdicts(project, insta(("guest", "true"))) == (True, True)


def test_an_approval_that_was_undone_does_not_count_again(tmp_path):
    project = started(tmp_path, stored(("admin", "false"), ("guest", "false")), CONFIG)
    approved(project, stored(("admin", "true"), ("guest", "false")))
    approved(project, stored(("guest", "false"), ("admin", "true")))
    assert verdicts(project, stored(("guest", "true"), ("admin", "true"))) == (True, True)
    project.approve(base="main")
    project.commit()
    assert project.refused("main") == []


@pytest.mark.parametrize("shifts", [False, True])
def test_without_the_markers_merge_base_a_value_must_not_have_shifted(tmp_path, shifts):
    def files(admin, *others):
        return stored(*others, ("alice", user("alice", admin)), ("last", len(others)))

    project = started(tmp_path / "origin", files("false"), CONFIG)
    approved(project, files("true"))
    project.switch("main")
    before = [("guest", user("guest", "false"))] * shifts
    project.commit("more", files("false", *before))
    project.commit("more", {SNAP: project.read(SNAP) + "\nexports[`z 1`] = `1`;\n"})
    project.git("checkout", "work", "--", ".golden/.updates")
    project.commit("landed", {SNAP: project.read(SNAP).replace("false", "true", 1)})
    shallow = project.clone(tmp_path / "shallow", "--depth=2")
    result = shallow.cli("verify", "--base", "HEAD^", code=2 if shifts else 0)
    assert ("--unshallow" in result.output) == shifts


@pytest.mark.parametrize("value", ["ok\n", "a value of\ntwo lines\n"])
def test_a_name_that_the_base_vacated_does_not_pass_its_approval_on(tmp_path, value):
    project = started(tmp_path, {"a.golden": value, "b.golden": value})
    approved(project, {"a.golden": "failed\n"})
    (marker,) = project.markers()
    content = marker.read_bytes()
    project.switch("main")
    project.git("mv", "a.golden", "c.golden")
    project.commit("rename")
    project.branch("rebased")
    project.git("rm", "b.golden")
    project.write(marker, content)
    assert verdicts(project, {"a.golden": "failed\n"}) == (True, True)
