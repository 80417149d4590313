"""An approved edit covers its own place, and no other place that looks the same."""

import pytest

from tests.guard.project import JEST, SNAP, approved, approved_on_main, hook_refuses, jest, started


def users(title, *rows):
    """A heading, and one record for each (name, admin)."""
    record = '{{\n  "name": "{}",\n  "plan": "free",\n  "admin": {},\n  "seats": 1\n}}\n'
    return {"a.golden": f"# {title}\n" + "".join(record.format(*row) for row in rows)}


def twins(title, ann, bob):
    return users(title, ("Ann", ann), ("Bob", bob))


def assert_refused_by_hook_and_ci(project, files):
    for name, content in files.items():
        project.write(name, content)
    assert hook_refuses(project) == list(files)
    project.commit()
    assert project.refused("main") == list(files)
    project.git("reset", "--soft", "main")
    assert project.refused() == list(files)


@pytest.mark.parametrize(
    ("shown", "other"),
    [
        (("true", "false"), ("false", "true")),
        (("true", "false"), ("true", "true")),
        (("true", "null"), ("null", "true")),
        (("true", "true"), ("true", "false")),
    ],
    ids=["moved", "copied", "two edits swapped", "half of a blanket edit"],
)
@pytest.mark.parametrize("title", ["v1", "v2"], ids=["same base", "rebased"])
def test_an_edit_does_not_pass_between_twins(tmp_path, shown, other, title):
    project = started(tmp_path, twins("v1", "false", "false"))
    approved(project, twins("v1", *shown))
    if title == "v2":
        approved_on_main(project, twins(title, "false", "false"))
        project.git("rebase", "main")
    assert_refused_by_hook_and_ci(project, twins(title, *other))


def test_two_separately_approved_edits_do_not_swap_between_twins(tmp_path):
    project = started(tmp_path, twins("v1", "false", "false"))
    approved(project, twins("v1", "true", "false"))
    approved(project, twins("v1", "true", "null"))
    approved_on_main(project, twins("v2", "false", "false"))
    project.git("rebase", "main")
    assert_refused_by_hook_and_ci(project, twins("v2", "null", "true"))


def test_an_edit_does_not_pass_to_a_twin_that_the_base_adds(tmp_path):
    project = started(tmp_path, users("v1", ("Ann", "false")))
    approved(project, users("v1", ("Ann", "true")))
    approved_on_main(project, users("v1", ("Bob", "false"), ("Ann", "false")))
    project.git("rebase", "main")
    assert_refused_by_hook_and_ci(project, users("v1", ("Bob", "true"), ("Ann", "false")))


@pytest.mark.parametrize(
    "other",
    [
        [("Cy", "false"), ("Di", "true")],
        [("Di", "false"), ("Cy", "true")],
    ],
    ids=["values", "records"],
)
@pytest.mark.parametrize("commits", [1, 2])
def test_the_rows_of_an_inserted_block_do_not_swap_after_a_rebase(tmp_path, other, commits):
    ann = ("Ann", "null")
    project = started(tmp_path, users("v1", ann))
    if commits == 2:
        approved(project, users("v1", ann, ("Cy", "true")))
    approved(project, users("v1", ann, ("Cy", "true"), ("Di", "false")))
    approved_on_main(project, users("v2", ann))
    project.git("rebase", "main")
    assert_refused_by_hook_and_ci(project, users("v2", ann, *other))


def test_an_approved_edit_does_not_hide_a_swap_elsewhere_in_the_value(tmp_path):
    project = started(tmp_path, twins("v1", "true", "false"))
    approved(project, twins("v2", "true", "false"))
    assert_refused_by_hook_and_ci(project, twins("v2", "false", "true"))


@pytest.mark.parametrize("title", ["v1", "v2"], ids=["same value", "changed since"])
def test_a_revert_that_flips_the_twin_is_none(tmp_path, title):
    project = started(tmp_path, twins("v1", "false", "true"))
    project.switch("main")
    update = approved(project, twins("v1", "true", "true"))
    if title == "v2":
        approved(project, twins(title, "true", "true"))
    project.branch("undo")
    project.git("revert", "--no-commit", update)
    project.write("a.golden", twins(title, "true", "false")["a.golden"])
    hook = hook_refuses(project)
    project.git("commit", "--no-edit")
    assert (hook, project.refused("main")) == (["a.golden"], ["a.golden"])


def test_a_revert_does_not_hide_a_swap_elsewhere_in_the_value(tmp_path):
    def files(title, ann, bob, end):
        return {"a.golden": twins(title, ann, bob)["a.golden"] + f"# {end}\n"}

    project = started(tmp_path, files("v1", "true", "false", "end"))
    project.switch("main")
    update = approved(project, files("v2", "true", "false", "end"))
    approved(project, files("v2", "true", "false", "the end"))
    project.branch("undo")
    project.git("revert", "--no-commit", update)
    project.write("a.golden", files("v1", "false", "true", "the end")["a.golden"])
    hook = hook_refuses(project)
    project.git("commit", "--no-edit")
    assert (hook, project.refused("main")) == (["a.golden"], ["a.golden"])


@pytest.mark.parametrize("admin", ["deleted", "kept", "renamed"])
def test_the_approval_of_one_test_does_not_cover_its_twin(tmp_path, admin):
    def files(name, value, guest):
        entries = [(name, value)] if name else []
        return {SNAP: jest(*entries, ("count 1", 7), ("guest 1", guest))}

    project = started(tmp_path, files("admin 1", "false", "false"), JEST)
    approved(project, files("admin 1", "true", "false"), "Admins may delete")
    name = {"deleted": None, "kept": "admin 1", "renamed": "boss 1"}[admin]
    project.switch("main")
    project.write(SNAP, files(name, "false", "false")[SNAP])
    project.approve()
    project.commit()
    project.switch("work")
    project.git("merge", "--strategy=ours", "--no-edit", "main")
    project.commit("run jest -u", files(name, "false", "true"))
    assert project.rules("main") == ["unmarked-update"]
    assert "guest 1" in project.cli("approve", "--again", code=2).stderr
