"""A move is free, and hides no other change."""

import re

import pytest

from tests.guard.project import JEST, SNAP, hook_refuses, jest, started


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
    project = started(tmp_path, {"t/a/out.golden": "1\n2\n"})
    project.git("mv", "t/a", "t/b")
    project.write("t/c/out.golden", "3\n")
    assert hook_refuses(project) == []


@pytest.mark.parametrize("names", [("admin 1", "guest 1"), ("t 1", "t 2")])
def test_moving_a_file_does_not_hide_a_swap_of_its_entries(tmp_path, names):
    project = started(tmp_path, {SNAP: jest(*zip(names, (True, False), strict=True))}, JEST)
    project.remove(SNAP)
    project.write(f"src/{SNAP}", jest(*zip(names, (False, True), strict=True)))
    assert len(hook_refuses(project)) == 2


def _snapshots(kind, names, values):
    pairs = list(zip(names, values, strict=False))
    if kind == "jest":
        return {SNAP: jest(*((f"{name} 1", value) for name, value in pairs))}
    if kind == "insta":
        header = "---\nsource: src/lib.rs\nexpression: it\n---\n"
        return {f"snapshots/{name}.snap": f"{header}{value}\n" for name, value in pairs}
    return {f"t/{name}.golden": f"{value}\n" for name, value in pairs}


def _renamed(tmp_path, kind, names, new_names, new_values, values="ABC"):
    before = _snapshots(kind, names, values)
    guard = 'paths = ["t/*"]' if kind == "files" else f'presets = ["{kind}"]'
    project = started(tmp_path, before, f"[guard]\n{guard}\n")
    for path in before:
        project.remove(path)
    for path, text in _snapshots(kind, new_names, new_values).items():
        project.write(path, text)
    return project


@pytest.mark.parametrize(
    ("kind", "names", "new_names", "values"),
    [
        ("jest", ["auth admin", "auth a guest"], ["log in admin", "log in a guest"], "BA"),
        ("jest", ["admin can edit", "guest can edit"], ["admin may edit", "guest may edit"], "BA"),
        ("jest", ["old a", "old b", "old c"], ["new a", "new b", "new c"], "BCA"),
        ("insta", ["auth__admin", "auth__guest"], ["login__admin", "login__guest"], "BA"),
        ("insta", ["auth__t", "auth__t-2"], ["login__t", "login__t-2"], "BA"),
        ("files", ["auth_admin", "auth_guest"], ["login_admin", "login_guest"], "BA"),
        ("files", ["admin", "guest"], ["admin-chromium", "guest-chromium"], "BA"),
    ],
)
def test_renaming_what_names_share_does_not_hide_a_swap(tmp_path, kind, names, new_names, values):
    project = _renamed(tmp_path, kind, names, new_names, values)
    assert len(hook_refuses(project)) == len(names)
    findings = project.judge(staged=True).findings
    shown = {(it.delta.old.strip(), it.delta.new.strip()) for it in findings}
    assert shown == {(a.encode(), b.encode()) for a, b in zip("ABC", values, strict=False)}
    project.approve()
    project.commit()
    assert project.refused("main") == []


@pytest.mark.parametrize("kind", ["jest", "insta", "files"])
@pytest.mark.parametrize(
    ("names", "new_names"),
    [
        (["auth_admin", "auth_guest"], ["login_admin", "login_guest"]),
        (["a_renders", "a_button_renders"], ["b_renders", "b_button_renders"]),
        (["auth_admin", "auth_guest"], ["login_owner", "login_visitor"]),
        (["auth_works", "auth_fails"], ["login_renders", "login_fails", "login_works"]),
    ],
)
def test_renaming_what_names_share_is_free(tmp_path, kind, names, new_names):
    values = [letter * 30 for letter in "ABC"]
    assert hook_refuses(_renamed(tmp_path, kind, names, new_names, values, values)) == []


def test_files_with_the_same_values_may_each_rename_their_tests(tmp_path):
    def files(group):
        text = jest((f"{group} a 1", "A"), (f"{group} b 1", "B"))
        return {SNAP: text, f"src/{SNAP}": text}

    project = started(tmp_path, files("old"), JEST)
    for path, text in files("new").items():
        project.write(path, text)
    assert hook_refuses(project) == []


@pytest.mark.parametrize("hash_seed", range(4))
def test_a_split_test_shows_each_swap_in_its_own_part(tmp_path, hash_seed):
    before = jest(("t 1", "A"), ("t 2", "B"), ("t 3", "C"), ("t 4", "D"))
    project = started(tmp_path, {SNAP: before}, JEST)
    project.write(SNAP, jest(("u 1", "B"), ("u 2", "A"), ("v 1", "D"), ("v 2", "C")))
    shown = project.cli("diff", env={"PYTHONHASHSEED": hash_seed}).stdout
    assert re.findall(r"(?m) -(\w)\n.* \+(\w)$", shown) == [*zip("ABCD", "BADC", strict=True)]


def test_a_renamed_test_may_gain_a_first_value(tmp_path):
    project = started(tmp_path, {SNAP: jest(("a 1", "A" * 30), ("a 2", "B"))}, JEST)
    project.write(SNAP, jest(("b 1", "new"), ("b 2", "A" * 30), ("b 3", "B")))
    assert hook_refuses(project) == []


def test_a_later_link_does_not_put_other_values_where_a_folder_was(tmp_path):
    project = started(tmp_path, {"u/a.golden": "yes\n"})
    project.git("mv", "u", "old")
    project.commit()
    (project / "u").symlink_to("new")
    project.commit("link", {"new/a.golden": "no\n"})
    assert project.refused("main") == ["u/a.golden"]
