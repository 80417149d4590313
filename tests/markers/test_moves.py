"""A move is free, and hides no other change."""

import pytest

from tests.markers.test_repro import JEST, SNAP, hook_refuses, jest, started


@pytest.mark.parametrize("layout", ["{}/{}.golden", "{}/{}/out.golden"])
def test_moving_a_folder_does_not_hide_a_swap(tmp_path, layout):
    def files(folder, admin, guest):
        return {layout.format(folder, "admin"): admin, layout.format(folder, "guest"): guest}

    project = started(tmp_path, files("old", "allow\n", "deny\n"))
    project.git("rm", "-r", "--quiet", "old")
    project.commit("move", files("new", "deny\n", "allow\n"))
    shown = [(it.delta.old, it.delta.new) for it in project.judge(base="main").findings]
    assert shown == [(b"allow\n", b"deny\n"), (b"deny\n", b"allow\n")]
    project.approve(base="main")
    project.commit()
    assert project.refused("main") == []


def test_renaming_a_case_beside_a_new_one_with_the_same_file_name_is_free(tmp_path):
    project = started(tmp_path, {"t/a/out.golden": "1\n"})
    project.git("mv", "t/a", "t/b")
    project.write("t/c/out.golden", "2\n")
    assert hook_refuses(project) == []


@pytest.mark.parametrize("names", [("admin 1", "guest 1"), ("t 1", "t 2")])
def test_moving_a_file_does_not_hide_a_swap_of_its_entries(tmp_path, names):
    project = started(tmp_path, {SNAP: jest(*zip(names, (True, False), strict=True))}, JEST)
    project.remove(SNAP)
    project.write(f"src/{SNAP}", jest(*zip(names, (False, True), strict=True)))
    assert len(hook_refuses(project)) == 2


def test_a_later_link_does_not_put_other_values_where_a_folder_was(tmp_path):
    project = started(tmp_path, {"u/a.golden": "yes\n"})
    project.git("mv", "u", "old")
    project.commit()
    (project / "u").symlink_to("new")
    project.commit("link", {"new/a.golden": "no\n"})
    assert project.refused("main") == ["u/a.golden"]
