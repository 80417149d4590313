"""Honest work stays approved when its base moves on."""

import json

import pytest

from tests.guard.project import (
    CONFIG,
    GUARD,
    JEST,
    SNAP,
    Project,
    approved,
    hook_refuses,
    jest,
    numbered,
    started,
)


@pytest.fixture
def crossed(project):
    """`edit` edits a.golden, while `rename` moves it and edits another line."""
    project.branch("edit")
    project.update("a.golden", 3)
    project.branch("rename", "main")
    project.git("mv", "a.golden", "moved.golden")
    project.edit("moved.golden", 20)
    approved(project)
    return project


def test_an_edit_is_rebased_onto_a_rename_with_an_edit(crossed):
    crossed.git("rebase", "rename", "edit")
    assert crossed.refused("rename") == []


def test_a_rename_with_an_edit_is_merged_into_an_edit(crossed):
    crossed.git("checkout", "--quiet", "--detach", "edit")
    crossed.git("merge", "--no-edit", "rename")
    assert crossed.refused("edit") == []


def test_an_edit_is_backported_to_before_a_rename_with_an_edit(crossed):
    crossed.update("moved.golden", 9)
    crossed.branch("backport", "main")
    crossed.git("cherry-pick", "rename")
    assert crossed.refused("main") == []


def test_an_edit_stays_approved_when_its_neighbour_becomes_an_entrys_last_line(tmp_path):
    project = started(tmp_path, {SNAP: jest(("a 1", "\n1\n2\n3\n4\n"))}, JEST)
    approved(project, {SNAP: jest(("a 1", "\n1\ntwo\n3\n4\n"))})
    project.switch("main")
    approved(project, {SNAP: jest(("a 1", "\n1\n2\n3\n"))})
    project.switch("work")
    project.git("rebase", "main")
    assert project.refused("main") == []


def test_a_new_entry_stays_free_when_main_gains_a_repeated_key(tmp_path):
    entries = [("b 1", 1), ("c 1", 2)]
    project = started(tmp_path, {SNAP: jest(*entries)}, JEST)
    project.write(SNAP, jest(("a 1", 0), *entries))
    assert hook_refuses(project) == []
    project.commit()
    project.switch("main")
    approved(project, {SNAP: jest(*entries, ("c 1", 3))})
    project.git("rebase", "main", "work")
    # Such a file can only be judged whole, so a refusal is right if it names the cause.
    for finding in project.judge(base="main").findings:
        assert finding.severity != "error" or "c 1" in f"{finding.message} {finding.hint}"


def test_two_approved_edits_merged_by_union_are_asked_for_again(tmp_path):
    project = started(tmp_path, {"a.golden": numbered("a"), ".gitattributes": "* merge=union\n"})
    project.update("a.golden", 3, "ours")
    project.switch("main")
    project.update("a.golden", 3, "theirs")
    project.switch("work")
    project.git("merge", "--no-edit", "main")
    assert project.refused("main") == ["a.golden"]
    project.cli("approve", "--again")
    project.commit()
    assert project.refused("main") == []


def test_the_printed_command_works_on_a_branch_from_before_the_config(tmp_path):
    project = Project.create(tmp_path)
    project.commit("start", {"a.golden": "1\n"})
    project.branch("old")
    project.commit("update", {"a.golden": "2\n"})
    project.switch("main")
    project.commit("guard", {CONFIG: GUARD})

    def check():
        project.git("checkout", "--quiet", "--detach", "main")
        project.git("merge", "--no-ff", "--no-edit", "old")
        return [found for found in project.judge(base="main").findings if found.severity == "error"]

    (refusal,) = check()
    project.switch("old")
    project.run("sh", "-c", refusal.remedy.command.replace("WHY IT CHANGED", "VAT rises"))
    project.commit("approve")
    assert check() == []


ORDER = json.dumps(
    {
        "version": 1,
        "currency": "EUR",
        "items": [{"sku": sku, "unit": "piece", "tax": 19, "gift": False} for sku in "abc"],
        "total": 119,
    },
    indent=2,
)
ITEM = """\
    {{
      "sku": "{}",
      "unit": "piece",
      "tax": 19,
      "gift": false
    }},
"""
ROW = "  <tr>\n    <td>\n      {}\n    </td>\n    <td>\n      0\n    </td>\n  </tr>\n"
PAGE = f"<h1>version 1</h1>\n<table>\n{''.join(map(ROW.format, 'abc'))}</table>\n<p>119</p>\n"


def inserted(template, names, before):
    return template.format(before), "".join(map(template.format, names + before))


# Each case is a value, and the replacements that one approved commit after another makes in it.
EDITS = {
    "a JSON block": (ORDER, [inserted(ITEM, "x", "b")]),
    "a first JSON block": (ORDER, [inserted(ITEM, "x", "a")]),
    "two JSON blocks": (ORDER, [inserted(ITEM, "xy", "b")]),
    "JSON blocks one by one": (ORDER, [inserted(ITEM, "x", "b"), inserted(ITEM, "y", "b")]),
    "a removed JSON block": (ORDER, [(ITEM.format("b"), "")]),
    "an HTML row": (PAGE, [inserted(ROW, "x", "b")]),
    "a last HTML row": (PAGE, [("</table>", ROW.format("x") + "</table>")]),
    "HTML rows one by one": (PAGE, [inserted(ROW, "x", "b"), inserted(ROW, "y", "b")]),
    "a row that is then edited": (PAGE, [inserted(ROW, "x", "b"), (" x\n", " y\n")]),
    "every like place in JSON": (ORDER, [('"tax": 19', '"tax": 21')]),
    "every like place in HTML": (PAGE, [("<td>", '<td class="cell">')]),
    "every like place twice": (ORDER, [('"tax": 19', '"tax": 20'), ('"tax": 20', '"tax": 21')]),
    "one line twice": (ORDER, [("119", "120"), ("120", "121")]),
    "neighbouring lines": (PAGE, [("119", "121"), ("</table>", "</table><hr>")]),
}


def main_moves_on(project):
    project.switch("main")
    value = project.read("a.golden").replace("version 1", "version 2")
    approved(project, {"a.golden": value.replace('"version": 1', '"version": 2')})
    project.switch("work")


def assert_approved_however_it_lands(project):
    """Rebased, merged in either direction, squashed and cherry-picked, by the hook and by CI."""
    tip, refused = project.git("rev-parse", "work"), {}
    for name, start, command in [
        ("rebase", tip, ("rebase", "main")),
        ("cherry-pick", "main", ("cherry-pick", f"main..{tip}")),
        ("merge main", tip, ("merge", "--no-commit", "main")),
        ("merge into main", "main", ("merge", "--no-commit", tip)),
        ("squash", "main", ("merge", "--squash", tip)),
    ]:
        project.branch(name.replace(" ", "-"), start)
        project.git(*command)
        hook = project.refused()
        project.commit()
        refused[name] = hook + project.refused("main")
        assert project.reasons("main") or refused[name]
    assert refused == {name: [] for name in refused}


@pytest.mark.parametrize("case", EDITS)
def test_an_edit_survives_an_edit_elsewhere_in_the_value(tmp_path, case):
    value, replacements = EDITS[case]
    project = started(tmp_path, {"a.golden": value})
    for old, new in replacements:
        approved(project, {"a.golden": project.read("a.golden").replace(old, new)})
    main_moves_on(project)
    assert_approved_however_it_lands(project)


@pytest.mark.parametrize("line", [10, 11, 20], ids=["same line", "next line", "another line"])
@pytest.mark.parametrize("begins_approved", [False, True])
def test_an_approval_of_the_branch_and_a_further_one_survive(project, line, begins_approved):
    project.branch("work")
    if begins_approved:
        project.update("a.golden", 9)
    project.edit("a.golden", 10)
    project.commit()
    project.approve(base="main")
    project.commit()
    project.update("a.golden", line, "further")
    project.switch("main")
    project.update("a.golden", 2)
    assert_approved_however_it_lands(project)


@pytest.mark.parametrize("how", ["rebase", "merge", "cherry-pick"])
def test_a_baselines_checksum_needs_no_approval_of_its_own(tmp_path, how):
    def update(line):
        project.edit("data", line)
        project.cli("check", "--update", "--reason", f"line {line}")
        project.commit()

    project = Project.create(tmp_path)
    project.write("data", numbered("data"))
    project.cli("freeze", "report", "--file", "data")
    project.commit()
    project.branch("work")
    update(19)
    project.switch("main")
    update(2)
    project.branch("landing", "main" if how == "cherry-pick" else "work")
    project.git(how, "work" if how == "cherry-pick" else "main", code=1)
    assert project.git("diff", "--name-only", "--diff-filter=U") == ".golden/report/meta.json"
    assert "approve" not in project.cli("check", "report", "--update").output
    assert hook_refuses(project) == []
    project.git(how, "--continue")
    assert [found["reason"] for found in project.verify("--base", "main").findings()] == ["line 19"]
