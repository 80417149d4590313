"""A value that recurs by chance, such as `false`, proves no rename and no renumbering."""

import pytest

from tests.guard.project import SNAP, jest, stored
from tests.guard.test_succession import AMBR, ambr, changed, describe, diffs, it

DENIED = "403: you have no access to this page"


def page(number):
    return f"<p>This is the page for row {number}</p>"


def inline(*checks):
    body = "expect({}).toMatchInlineSnapshot(`{}`);"
    return {"a.test.js": "".join(it(title, body.format(*rest)) for title, *rest in checks)}


def refused(path, before, after):
    return diffs(changed(path, before, {**dict.fromkeys(before), **after}).judge(staged=True))


@pytest.mark.parametrize("value", ["false", DENIED])
def test_an_inline_value_follows_its_assertion_and_not_a_stranger(tmp_path, value):
    before = inline(("guest", "may(guest)", value))
    after = inline(("a guest", "may(guest)", "true"), ("banned", "active(banned)", value))
    assert refused(tmp_path, before, after) == [(value.encode(), b"true")]


def test_an_inline_assertion_proves_a_rename(tmp_path):
    before = inline(("guest", "may(guest)", "false"))
    after = inline(("a guest", "may(guest)", "false"), ("admin", "may(admin)", "true"))
    assert refused(tmp_path, before, after) == []


def test_the_same_code_proves_the_rename_of_a_stored_value(tmp_path):
    guest, admin = (f"expect(may({who})).toMatchSnapshot();" for who in ("guest", "admin"))
    before = {"a.test.js": it("guest", guest), SNAP: jest(("guest 1", "false"))}
    after = {
        "a.test.js": it("a guest", guest) + it("admin", admin),
        SNAP: jest(("a guest 1", "false"), ("admin 1", "true")),
    }
    assert refused(tmp_path, before, after) == []


def test_a_tests_own_title_proves_the_rename_of_its_group(tmp_path):
    def files(group, function, *tests):
        source = (it(title, f"expect({function}({n})).toMatchSnapshot();") for title, n in tests)
        entries = ((f"{group} {title} 1", n) for title, n in tests)
        return {"a.test.js": describe(group, *source), SNAP: jest(*entries)}

    before = files("cart", "num", ("one", 1), ("none", 0))
    after = files("bag", "amount", ("two", 2), ("one", 1), ("none", 0))
    assert refused(tmp_path, before, after) == []


@pytest.mark.parametrize(("guest", "shown"), [("true", [(b"false", b"true")]), ("false", [])])
def test_a_new_first_assertion_does_not_take_over_an_old_value(tmp_path, guest, shown):
    before = stored(("may(guest)", "false"))
    after = stored(("may(banned)", "false"), ("may(guest)", guest))
    assert refused(tmp_path, before, after) == shown


def test_a_short_file_is_not_paired_with_a_stranger(tmp_path):
    after = {"guest_user.golden": "allowed", "banned.golden": "denied"}
    assert refused(tmp_path, {"guest.golden": "denied"}, after) == [(b"denied", b"allowed")]


def test_a_long_value_that_others_hold_too_is_common(tmp_path):
    before = {SNAP: jest(("guest 1", DENIED), ("robot 1", DENIED))}
    after = {SNAP: jest(("a guest 1", "ok"), ("banned 1", DENIED), ("robot 1", DENIED))}
    assert refused(tmp_path, before, after) == [(DENIED.encode(), b"ok")]


def test_a_long_value_that_recurs_follows_a_test_that_is_much_the_same(tmp_path):
    def test(title, who, value):
        steps = "const app = start(); app.open(page); app.wait(ready); app.press(button);"
        return it(title, f"{steps} log({who}); expect(app).toMatchInlineSnapshot(`{value}`);")

    robot, other = test("robot", "robot", DENIED), inline(("other", "app", "ok"))["a.test.js"]
    before = {"a.test.js": robot + test("guest", "guest", DENIED)}
    after = {"a.test.js": robot + other + test("visitor", "visitor", DENIED)}
    assert refused(tmp_path, before, after) == []


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (["empty css"], ["mount empty css", "shallow empty css"]),
        (["cart a", "cart b"], ["basket a", "basket b", "basket c"]),
        (["a", "b"], ["one", "two"]),
    ],
)
def test_tests_whose_values_all_stay_the_same_may_be_retitled(tmp_path, old, new):
    before, after = ({SNAP: jest(*((f"{name} 1", "[]") for name in side))} for side in (old, new))
    assert refused(tmp_path, before, after) == []


def test_a_moved_file_keeps_its_short_values_beside_a_new_one(tmp_path):
    after = {"__snapshots__/b.test.js.snap": jest(("a 1", "false"), ("b 1", "true"))}
    assert refused(tmp_path, {SNAP: jest(("a 1", "false"))}, after) == []


ROWS = {
    "t 2": lambda values: {SNAP: jest(*((f"t {at + 1}", one) for at, one in enumerate(values)))},
    "case 0 1": lambda values: {SNAP: jest(*((f"case {at} 1", v) for at, v in enumerate(values)))},
    "case0": lambda values: {AMBR: ambr(*((f"t[case{at}]", one) for at, one in enumerate(values)))},
    "__1.txt": lambda values: {f"__snapshots__/t__{at}.txt": one for at, one in enumerate(values)},
    "01": lambda values: {f"t/{at + 8:02}/out.golden": one for at, one in enumerate(values)},
}


@pytest.mark.parametrize("names", ROWS)
class TestRowsThatCount:
    def test_a_new_row_among_long_values_is_free(self, tmp_path, names):
        before, after = (ROWS[names](map(page, rows)) for rows in ((1, 2, 3), (1, 9, 2, 3)))
        project = changed(tmp_path, before, after)
        assert set(project.rules()) == {"renamed-snapshot"}

    def test_an_edit_beside_a_new_row_is_refused(self, tmp_path, names):
        before, after = (ROWS[names](map(page, rows)) for rows in ((1, 2, 3), (9, 1, 2, 4)))
        assert refused(tmp_path, before, after) == [(page(3).encode(), page(4).encode())]

    def test_a_new_row_does_not_hide_a_flip(self, tmp_path, names):
        before, after = ROWS[names](["true", "false"]), ROWS[names](["true", "true", "false"])
        assert refused(tmp_path, before, after) == [(b"false", b"true")]

    @pytest.mark.parametrize("rows", [(2, 1), (2, 1, 3), (3, 2, 1)])
    def test_a_swap_is_never_free(self, tmp_path, names, rows):
        assert refused(tmp_path, ROWS[names](map(page, (1, 2))), ROWS[names](map(page, rows)))


def test_a_swap_does_not_pass_as_a_shift_and_a_rename(tmp_path):
    before, after = {"p1.golden": page(1), "p2.golden": page(2)}, {"p1.golden": page(2)}
    assert refused(tmp_path, before, {**after, "last.golden": page(1)})


def test_a_deleted_strangers_value_does_not_hide_a_successor(tmp_path):
    before = {"a.test.js": it("guest"), SNAP: jest(("guest 1", "false")), "b.golden": "true"}
    after = {"a.test.js": it("anyone"), SNAP: jest(("anyone 1", "true"), ("guest 1", "false"))}
    assert (b"false", b"true") in refused(tmp_path, before, after)


def test_numbers_that_are_no_count_do_not_shift(tmp_path):
    before = {SNAP: jest(("status 403 1", DENIED))}
    after = {SNAP: jest(("status 403 1", "ok"), ("status 404 1", DENIED))}
    assert refused(tmp_path, before, after) == [(DENIED.encode(), b"ok")]
