"""Each kind of content is shown as a person needs to see it."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from golden_hooks.diff.delta import Delta
from golden_hooks.findings import About
from golden_hooks.report.digest.grouping import grouped
from golden_hooks.report.formats import github, markdown, text
from golden_hooks.report.formats import json as json_report
from golden_hooks.report.views.escapes import rgb
from golden_hooks.report.views.table import view_of
from tests.report.support import approved, rewrite, verdict_of


def shown(*findings):
    return text.render(verdict_of(*findings))


def test_text_has_context_and_the_name_of_its_section():
    old = "# Cart\n" + "".join(f"item {n}\n" for n in range(9))
    rows = shown(rewrite("a", old, old.replace("item 6", "item 66"))).split("\n")[1:8]
    assert rows == [
        "  @@ # Cart",
        "   6  6  item 4",
        "   7  7  item 5",
        "   8    -item 6",
        "      8 +item 66",
        "   9  9  item 7",
        "  10 10  item 8",
    ]


def test_rows_and_places_count_lines_from_the_start_of_the_value():
    def entry(name, start):
        delta = Delta(b"a\n%b 1\n" % name, b"a\n%b 2\n" % name, starts=(start - 5, start))
        return rewrite(
            "f", "", "x", delta=delta, line=start + 1, about=About(entry=f"test {name.decode()}")
        )

    report = shown(entry(b"one", 10), entry(b"two", 50))
    assert "   6    -one 1\n     11 +one 2\n" in report
    assert "in 1 more snapshot" in report and "f:51: test two  +two 2" in report


def test_context_never_passes_off_another_entrys_edit_as_unchanged():
    findings = [rewrite(f"p{n}", "v1\nsum 5\n", f"v2\nsum {5 + (n == 3)}\n") for n in range(9)]
    assert [row.text for row in grouped(findings)[0].rows(40, 2)] == ["sum 5", "sum 6"]


@pytest.mark.parametrize("opening", ["", "log: "])
@pytest.mark.parametrize(
    "render", [text.render, markdown.render, github.render, json_report.render]
)
def test_every_edit_of_a_long_line_is_shown(render, opening):
    users = [{"id": n, "name": f"user{n}", "admin": False, "quota": 100 + n} for n in range(200)]
    old = opening + json.dumps(users)
    users[3]["name"], users[100]["admin"], users[190]["quota"] = "User Three", True, 5
    report = render(verdict_of(rewrite("a", old, opening + json.dumps(users)))).replace("\\", "")
    assert all(edit in report for edit in ("User Three", '"admin": true', '"quota": 5}'))


def test_a_stretch_too_long_to_search_is_not_passed_off_as_unchanged():
    line = "{0} " + "word " * 100_000 + "{0}\n"
    assert "characters that may all differ" in shown(rewrite("a", line.format(1), line.format(2)))


def test_terminal_text_comes_first_then_colours_and_one_entry_for_the_encoding():
    old = "\x1b[1m\x1b[31mFAIL\x1b[0m {} of 9\n"
    same = "\x1b[31;1mFAIL\x1b[22;39m {} of 9\x1b[m\n"
    findings = [rewrite(f"same{n}", old.format(n), same.format(n)) for n in range(10)]
    findings += [rewrite("green", old.format(1), same.format(1).replace("31", "32"))]
    findings += [rewrite("count", old.format(1), same.format(2))]
    entries = grouped(findings)
    assert [(e.example.path, len(e.findings)) for e in entries] == [
        ("count", 1),
        ("green", 1),
        ("same0", 10),
    ]
    report = shown(*findings)
    assert "+FAIL 2 of 9" in report and "+«bold green»FAIL «»1 of 9" in report
    assert "no visible text, colour or style changed" in report and "`--format json`" in report
    assert "x1b" not in report and "odd" not in report


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("\x1b[41m \x1b[0m", "\x1b[42m \x1b[0m"),
        ("\x1b[38;2;1;2;3ma", "\x1b[38:2::1:2:4ma"),
        ("\x1b[8mhidden", "\x1b[0mhidden"),
        ("a\x1b[2K", "a\x1b[0m"),
        ("\x1b]8;;file:a\ax", "\x1b]8;;file:b\ax"),
        ("\x1b[31ma\x1b[0m\nb", "\x1b[31ma\nb"),
    ],
)
def test_what_a_person_could_see_is_never_called_an_encoding(old, new):
    assert view_of("a", Delta(old.encode(), new.encode())).triviality is None


def test_a_colour_that_changes_along_with_the_text_is_shown_too():
    report = shown(rewrite("a", "\x1b[32mok 1\x1b[0m\n", "\x1b[31mok 2\x1b[0m\n"))
    assert "+ok 2" in report and "+«red»ok 2" in report


def test_terminal_rows_can_be_drawn_in_their_colours():
    view = view_of("a", Delta(b"\x1b[38;5;196msum 1\x1b[0m!\n", b"\x1b[38;5;196msum 2\x1b[0m!\n"))
    runs = view.coloured(view.rows(40)[1])
    assert [(run.text, rgb(run.look.foreground), run.changed) for run in runs] == [
        ("sum ", "#ff0000", False),
        ("2", "#ff0000", True),
        ("!", None, False),
    ]


@pytest.mark.parametrize("form", ['{{"m": [\n{}\n]}}\n', "energy {} J\n"])
def test_a_real_change_of_a_number_ranks_above_noise_which_is_one_entry(form):
    def moved(path, old, new):
        return approved(path, form.format(old), form.format(new), "regenerate")

    findings = [moved(f"n{n}", f"{n}.121320343559643", f"{n}.1213203435596424") for n in (1, 2, 3)]
    findings += [moved("small", "2.5", "2.5000025"), moved("bug", "2.5", "2.525")]
    assert [(e.example.path, len(e.findings)) for e in grouped(findings)] == [
        ("bug", 1),
        ("small", 1),
        ("n1", 3),
    ]
    place = "1 value changed: $.m[0]; " if "m" in form else "change: "
    assert f"{place}deviation 0.025, relative 0.01\n" in shown(*findings)
    assert "only rounding noise" in shown(*findings)
    assert "0.025" in json.loads(json_report.render(verdict_of(*findings)))["findings"][4]["change"]


def test_noise_beside_a_real_change_is_set_aside_and_counted():
    old = "".join(f"x {n}.1000000000000001\n" for n in range(1, 100))
    report = shown(rewrite("a", old, old.replace("01\n", "02\n").replace(" 77.1", " 78.1")))
    assert "+x 78.1" in report and "+x 5.1" not in report
    assert "`git diff` also shows 98 lines of rounding noise" in report


@pytest.mark.parametrize(
    ("old", "new"),
    [("9007199254740992123", "9007199254740992124"), ("6.6e-34", "6.7e-34"), ("1.5", "NaN")],
)
def test_whole_numbers_and_small_quantities_are_no_noise(old, new):
    for form in ("[0.5, {}]", "0.5 and {}"):
        delta = Delta(form.format(old).encode(), form.format(new).encode())
        assert view_of("a", delta).triviality is None


def test_json_names_each_changed_value_and_an_insertion_is_one():
    old = {"a": [1, 2, 3], "on": True, "gone": None}
    report = shown(rewrite("a", json.dumps(old), json.dumps({"a": [0, 1, 2, 3], "on": 1})))
    assert "$.a[0]: nothing became 0\n  $.on: true became 1\n  $.gone: null became" in report
    assert "no JSON value changed" in shown(
        rewrite("a", json.dumps(old), json.dumps(old, indent=1))
    )


PIECES = ["\x1b[31m", "\x1b[0m", "\x1b[38;5m", "\x1b[", "\n", " ", "a", "1.5", "2", "[", "]", ","]
texts = st.lists(st.sampled_from([*PIECES, "\udce9", "\r", "w " * 120]), max_size=8).map("".join)


@given(st.lists(st.tuples(texts, texts), min_size=1, max_size=3))
def test_any_content_can_be_drawn(pairs):
    sides = [[side.encode(errors="surrogateescape") for side in pair] for pair in pairs]
    findings = [rewrite(f"p{n}", *pair) for n, pair in enumerate(sides)]
    assert all(f.path in markdown.render(verdict_of(*findings)) for f in findings)
    for entry in grouped(findings):
        rows = entry.rows(1, 1)
        assert rows and all(edit.drawn() for part in entry.parts for edit in part.edits)
        if entry.view.kind == "terminal":
            assert all(run.text for row in rows for run in entry.view.coloured(row))


def test_the_worst_of_several_deviations_has_its_place_and_zero_has_no_ratio():
    said = shown(rewrite("a", "x 0.00\ny 100.0\n", "x 4.90\ny 110.0\n"))
    assert "worst deviation 10 on line 2, away from zero on line 1" in said


@pytest.mark.parametrize(
    ("item", "kind"), [('"f(x)"', "json"), ("f(<masked>)", "json"), ("Row(x)", "text")]
)
def test_a_parenthesis_rules_out_json_only_outside_strings_and_masks(item, kind):
    delta = Delta(f"[{item}, 1]".encode(), f"[{item}, 2]".encode())
    assert view_of("a", delta).kind == kind


@pytest.mark.parametrize(
    ("old", "new", "said"),
    [
        ("1.10", "1.1", "1 number written differently, with the same value"),
        ("9007199254740993123", "9007199254740993124", "deviation 1, relative 1.11e-19"),
    ],
)
def test_a_change_that_a_float_cannot_hold_is_told_as_it_is(old, new, said):
    view = view_of("a", Delta(f"[{old}]".encode(), f"[{new}]".encode()))
    assert view.triviality is None and view.account.endswith(said)
