from hypothesis import given
from hypothesis import strategies as st

from golden_hooks.findings import About, Finding
from golden_hooks.report.digest.folding import folded
from golden_hooks.report.digest.grouping import grouped
from golden_hooks.report.formats import text
from tests.report.support import APPROVE, advised, approved, baseline, rewrite, verdict_of


def blanket(count=80):
    """The same words change in every file, on lines that are all different."""
    return [
        rewrite(f"s{n}", f"page {n} v1\nsum 5\n", f"page {n} v2\nsum 5\n") for n in range(count)
    ]


def shape(findings):
    return [(entry.example.path, len(entry.findings)) for entry in grouped(folded(findings))]


def baseline_rewrite(name, old, new, **settings):
    before, after = baseline(name, old), baseline(name, new, **settings)
    return [rewrite(path, before[path], after[path]) for path in before if ".golden" in path]


def test_the_same_edit_in_80_files_and_another_in_one_are_two_entries_the_odd_one_first():
    odd = rewrite("odd", "sum 5\n", "sum 6\n")
    assert text.render(verdict_of(*blanket(), odd)).split("\n") == [
        "error unmarked-update odd:1: rewritten",
        "  1   -sum 5",
        "    1 +sum 6",
        "",
        "error unmarked-update s0:1: rewritten",
        '  pattern: "v1" became "v2" (80 places in 80 files)',
        "  1   -page 0 v1",
        "    1 +page 0 v2",
        "  2 2  sum 5",
        "  the same edit in 79 more files:",
        *(f"    s{n}:1  +page {n} v2" for n in range(1, 6)),
        "    and 74 more; --format json lists all",
        "",
        "If this is intended:",
        APPROVE,
        "",
        "failed: 81 errors",
        "",
    ]


def test_an_odd_line_is_lifted_out_of_a_file_that_also_has_the_common_edit():
    old = "".join(f"row {n} v1\n" for n in range(100)) + "sum 5\n"
    odd = rewrite("odd", old, old.replace("v1", "v2").replace("sum 5", "sum 6"))
    first, common = grouped([*blanket(), odd])
    assert (first.example.path, first.example.line) == ("odd", 101)
    assert [row.text for row in first.rows(40)] == ["sum 5", "sum 6"]
    assert len(common.findings) == 81
    shown = text.render(verdict_of(*blanket(), advised(odd, "check odd")))
    assert "  check odd\n\nerror" in shown and shown.count("check odd") == 1


def test_an_odd_line_is_lifted_out_of_one_long_file():
    old = "".join(f"row {n} v1\n" for n in range(100))
    new = old.replace("v1", "v2").replace("row 90 v2", "row 90 oops")
    odd, common = grouped([rewrite("a", old, new)])
    assert [row.text for row in odd.rows(40)] == ["row 90 v1", "row 90 oops"]
    assert odd.example.line == 91
    assert common.headline == '"v1" became "v2" (99 places in 1 file)'


def test_each_hint_is_said_once_and_the_approve_command_last():
    refused = rewrite("a", "1\n", "2\n")
    scrubbed = advised(Finding.of("ledger-rewritten", "j", "x"), "restore it")
    broken = [Finding("ledger-broken", "error", "j", why, hint="repair it") for why in "yz"]
    shown = text.render(verdict_of(refused, scrubbed, *broken))
    assert [shown.count(hint) for hint in ("restore it", "repair it", APPROVE)] == [1, 1, 1]
    assert "j: x\n  restore it\n" in shown
    assert f"For ledger-broken:\nrepair it\n\n{refused.hint}\n\nfailed" in shown


def test_numbers_reasons_and_binary_content_keep_entries_apart():
    findings = [rewrite("a", "1.20\n", "1.21\n"), rewrite("b", "35.20\n", "35.21\n")]
    findings += [approved("c", "x\n", "y\n", "tax"), approved("d", "x\n", "y\n", "typo")]
    findings += [rewrite("e", b"\0a", b"\0b"), rewrite("f", b"\0a", b"\0c")]
    assert len(grouped(findings)) == 6


def test_a_callout_comes_first_and_deletions_are_one_entry():
    shrunk = rewrite("shrunk", "line\n" * 200, "line\n" * 20)
    deleted = [rewrite(f"gone{n}", f"{n}\n", None) for n in range(3)]
    odd = rewrite("odd", "a\n", "b\n")
    assert shape([*deleted, odd, shrunk]) == [("shrunk", 1), ("odd", 1), ("gone0", 3)]


def test_the_heading_is_true_of_most_and_each_other_message_is_listed_first():
    said = ["is a link", *["drifted"] * 9, "changed its mode"]
    findings = [
        rewrite(
            f".golden/b{n}/output.txt",
            "a\n",
            "b\n",
            statement=what,
            about=About(f"baseline 'b{n}' ", f"b{n}"),
        )
        for n, what in enumerate(said)
    ]
    (entry,) = grouped(findings)
    assert entry.message == "baseline 'b1' drifted"
    assert [(other.place, other.remark) for other in entry.others(3, 40)[0]] == [
        (".golden/b0/output.txt:1", "baseline 'b0' is a link"),
        (".golden/b10/output.txt:1", "baseline 'b10' changed its mode"),
        (".golden/b2/output.txt:1", ""),
    ]


def test_a_changed_setting_is_not_folded_into_its_output():
    changed = [f for n in "ab" for f in baseline_rewrite(n, f"{n} 1\n", f"{n} 2\n", exitCode=1)]
    assert sorted(shape(changed)) == [(".golden/a/meta.json", 2), (".golden/a/output.txt", 2)]


def test_a_hundred_thousand_changed_lines_give_a_capped_diff():
    old = "".join(f"line {n}\n" for n in range(100_000))
    new = old.replace("line", "row")
    shown = text.render(verdict_of(rewrite("a", old, new), rewrite("b", old, new)))
    assert "+99960 more differing lines" in shown
    assert "the same edit in 1 more file:" in shown
    assert len(shown.split("\n")) < 100


def test_thousands_of_distinct_edits_give_bounded_text():
    shown = text.render(verdict_of(*(rewrite(f"f{n}", "0\n", f"x{n}\n") for n in range(2000))))
    assert "and 1,800 more entries" in shown
    assert len(shown.split("\n")) < 400


texts = st.lists(st.sampled_from(["a", "b", "c", " ", "\n"]), max_size=6).map("".join)


@given(st.lists(st.tuples(texts, texts), min_size=1, max_size=6))
def test_grouping_loses_no_file(pairs):
    findings = [rewrite(f"f{n}", old, new) for n, (old, new) in enumerate(pairs)]
    entries = grouped(findings)
    assert {f.path for entry in entries for f in entry.findings} == {f.path for f in findings}
    assert all(entry.rows(40) for entry in entries)


def test_an_odd_edit_comes_before_a_crowd_that_each_have_a_number_of_their_own():
    def page(n, allowed="false"):
        return rewrite(f"f{n}", "allow: false\n\ntotal 100\n", f"allow: {allowed}\n\ntotal 1{n}\n")

    crowd = [page(n) for n in range(10, 60)]
    assert shape([*crowd, page(77, "true"), page(78, "true")]) == [("f77", 2), ("f10", 52)]


def test_a_cut_line_shows_its_odd_edit():
    def line(shift):
        cells = (
            f"n={n * 10 + shift} {'x' * 100} admin={bool(shift and n == 10)}" for n in range(20)
        )
        return " ".join(cells) + "\n"

    shown = text.render(verdict_of(rewrite("a", line(0), line(1))))
    assert "admin=True" in shown
