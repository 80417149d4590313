"""The values of one test, which are known by their numbers."""

import pytest

from tests.guard.project import JEST, SNAP, approved, hook_refuses, inline, jest, started, stored


def test_a_new_first_assertion_renumbers_the_others_with_a_notice(tmp_path):
    def files(*values):
        checks = "".join(f"  expect(f({value})).toMatchSnapshot();\n" for value in values)
        pages = (f"<p>The sum is {value} in all</p>" for value in values)
        entries = ((f"sums {number}", page) for number, page in enumerate(pages, 1))
        return {SNAP: jest(*entries), "a.test.js": f"test('sums', () => {{\n{checks}}});\n"}

    project = started(tmp_path, files(10, 20, 30), JEST)
    project.commit("assert more", files(5, 10, 20, 30))
    assert project.rules("main") == ["renamed-snapshot"]


def verdicts(path, before, after):
    """The paths that the hook and CI refuse."""
    project = started(path, before, f"{JEST}inline = true\n")
    for name, content in after.items():
        project.write(name, content)
    hook = hook_refuses(project)
    project.commit()
    return hook, project.refused("main")


@pytest.mark.parametrize(
    "expressions",
    [("guest", "admin", "banned"), ("guest", "owner", "admin"), ("can()", "can()", "can()")],
    ids=["appended", "inserted", "one expression"],
)
def test_a_new_inline_assertion_does_not_hide_a_flip(tmp_path, expressions):
    old = ("guest", "admin") if "guest" in expressions else expressions[:2]
    before = inline(*zip(old, ("false", "true"), strict=True))
    after = inline(*zip(expressions, ("true", "true", "false"), strict=True))
    hook, ci = verdicts(tmp_path, before, after)
    assert set(hook) == set(ci) == {"a.test.js"}


def test_a_new_stored_assertion_does_not_hide_a_flip(tmp_path):
    before = stored(("guest", "false"), ("admin", "true"))
    after = stored(("guest", "true"), ("admin", "true"), ("banned", "false"))
    hook, ci = verdicts(tmp_path, before, after)
    assert set(hook) == set(ci) == {SNAP}


@pytest.mark.parametrize("form", [stored, inline])
@pytest.mark.parametrize(("old", "new"), [("ab", "bba"), ("abc", "xbya"), ("abc", "cbxy")])
def test_values_that_change_order_are_not_renumbered(tmp_path, form, old, new):
    before, after = (form(*(("f()", value) for value in side)) for side in (old, new))
    assert all(verdicts(tmp_path, before, after))


def test_inline_values_follow_their_expressions(tmp_path):
    before = inline(("guest", "false"), ("admin", "true"))
    after = inline(("owner", "true"), ("guest", "false"), ("admin", "true"))
    assert verdicts(tmp_path, before, after) == ([], [])


def test_many_booleans_that_flip_beside_a_new_assertion_are_refused(tmp_path):
    before = stored(*((f"f({at})", at * at // 3 % 2) for at in range(1900)))
    after = stored(*((f"f({at})", (at * at // 3 + at // 2) % 2) for at in range(1901)))
    hook, ci = verdicts(tmp_path, before, after)
    assert set(hook) == set(ci) == {SNAP}


def test_many_approved_values_of_one_test_pass(tmp_path):
    project = started(tmp_path, stored(*((f"f({at})", at * 7) for at in range(1900))), JEST)
    approved(project, stored(*((f"g({at})", at * 7 + 1) for at in range(1900))))
    assert set(project.rules("main")) == {"marked-update"}
