"""An update reads as patterns and a remainder, and nothing hides in a pattern."""

import base64
import json
import random
import re
import string

import pytest

from benchmarks import regressions
from golden_hooks.findings import About
from golden_hooks.report.digest import first_screen
from golden_hooks.report.digest.callouts import callouts
from golden_hooks.report.digest.grouping import grouped
from golden_hooks.report.formats import github, html, markdown, text
from golden_hooks.report.formats import json as json_report
from tests.report.support import approved, commands, rewrite, verdict_of

FORMATS = (text.render, markdown.render, github.render, html.render)
GUARD = {".golden/config.toml": '[guard]\npaths = ["*.out"]\npresets = []\n'}


def name(number):
    return "".join("bcdfghklmn"[int(digit)] + "a" for digit in f"{number:03}")


def token(*seed, letters=string.ascii_letters + string.digits, length=8):
    return "".join(random.Random(repr(seed)).choices(letters, k=length))


def lines(form, count=6):
    return lambda n, new: [form(n, row, new) for row in range(count)]


CHURN = {
    "edit": lines(lambda n, row, new: f"{name(row)} pays {'VAT' if new else 'Tax'}"),
    "hashes": lines(lambda n, row, new: f"chunk {name(row)}-{token(n, row, new)}.js"),
    "ids": lines(lambda n, row, new: f"use {name(row)} as table_{row + 10 * new}"),
    "positions": lines(lambda n, row, new: f"at {name(row)} app.js:{n + row + 3 * new}:4"),
    "numbers": lines(lambda n, row, new: f"{name(row)} took {100 + n + new * (n + 9 * row + 1)}"),
    "indented": lines(lambda n, row, new: f"{' ' * (2 + 2 * new)}open {name(row)}"),
    "padded": lines(lambda n, row, new: f"| {name(row):{9 + 4 * new}}| cell |"),
    "names": lines(lambda n, row, new: f"let {name(row)}_{'exports' if new else 'ns'};"),
    "moved": lambda n, new: [f"import {name(9 * n + row)}" for row in range(9)][:: 1 - 2 * new],
    "blank": lambda n, new: ["head", *[""] * (new == n % 2), "tail"],
    "wrapped": lambda n, new: (
        [f"call({name(n)},", "  last)"] if new else [f"call({name(n)}, last)"]
    ),
    "encoded": lambda n, new: [f"blob {token(n, new, length=120)}"],
}


def update(kinds, files=12):
    """The old and the new lines of each file."""
    return [
        [[x for kind in kinds for x in (f"[{kind}]", *CHURN[kind](n, new))] for new in (0, 1)]
        for n in range(files)
    ]


def findings_of(files):
    return [
        rewrite(f"f{n}", *("".join(f"{line}\n" for line in side) for side in sides))
        for n, sides in enumerate(files)
    ]


def read(findings):
    """The patterns by kind, and the lines of the remainder as the first screen has them."""
    entries = grouped(findings)
    kinds = [entry.kind.name if entry.kind else "edit" for entry in entries if entry.is_pattern]
    glances = first_screen.remainder(entries)
    return kinds, ["".join(piece.text for piece in one.lines[-1][1]) for one in glances]


@pytest.mark.parametrize("kind", CHURN)
def test_each_kind_of_churn_is_one_pattern_that_says_what_makes_it_noise(kind):
    findings = findings_of(update([kind]))
    assert read(findings) == ([kind], [])
    for render in FORMATS:
        assert ("noise if" in render(verdict_of(*findings)).lower()) == (kind != "edit")


@pytest.mark.parametrize("seed", range(60))
def test_a_word_planted_among_any_churn_is_shown_and_every_changed_line_is_in_an_entry(seed):
    chance = random.Random(seed)
    files = update(chance.sample(list(CHURN), chance.randint(1, 5)), chance.randint(3, 14))
    new = chance.choice(files)[1]
    at = chance.randrange(len(new))
    words = new[at].split(" ")
    spot = chance.randrange(len(words))
    words[spot : spot + chance.randint(0, 1)] = ["surprise"]
    new[at : at + chance.randint(0, 1)] = [" ".join(words)]
    verdict = verdict_of(*findings_of(files))
    assert "surprise" in markdown.render(verdict)[:4000]
    assert "surprise" in text.render(verdict)
    assert any("surprise" in found.message for found in commands(github.render(verdict)))
    assert_every_line_is_in_an_entry(verdict)


@pytest.mark.parametrize("seed", range(150))
def test_every_changed_line_of_random_files_is_in_an_entry(seed):
    chance = random.Random(seed)
    pool = ["", "}", "  }", "alpha beta gamma delta", "alpha beta", "n = 1", "n = 2", "x_1,", "x_2"]
    block = chance.choices(pool, k=3)
    files = []
    for _ in range(chance.randint(1, 9)):
        old = chance.choices(pool, k=chance.randint(1, 12))
        new = old.copy()
        for _ in range(chance.randint(1, 3)):
            at = chance.randrange(len(new) + 1)
            new[at : at + chance.randint(0, 2)] = chance.choice([block, chance.choices(pool, k=2)])
        files.append((old, new)[:: chance.choice((1, -1))])
    verdict = verdict_of(*findings_of(files))
    assert_every_line_is_in_an_entry(verdict)
    assert all(render(verdict) for render in FORMATS[:3])


def assert_every_line_is_in_an_entry(verdict):
    held, remainder = set(), set()
    entries = json.loads(json_report.render(verdict))["entries"]
    for entry in entries:
        for part in entry["parts"]:
            for old, removed, new, added in part["hunks"]:
                own = {(part["finding"], "-", old + at) for at in range(removed)}
                own |= {(part["finding"], "+", new + at) for at in range(added)}
                held |= own
                remainder |= set() if entry["pattern"] else own
    changed = {
        (number, sign, line + 1)
        for number, finding in enumerate(verdict.findings)
        for a, b, c, d in finding.delta.hunks
        for sign, span in (("-", range(a, b)), ("+", range(c, d)))
        for line in span
    }
    assert held == changed
    tally = first_screen.tally(grouped(verdict.findings))
    assert tally[1:3] == (len(changed - remainder), len(remainder))


def test_a_small_cluster_beside_a_large_one_is_remainder_and_comes_once():
    files = [(["Tax", "-", "null"], ["VAT", "-", "object" if n < 3 else "null"]) for n in range(80)]
    wrong, _ = grouped(findings := findings_of(files))
    assert [finding.path for finding in wrong.findings] == ["f0", "f1", "f2"]
    assert read(findings) == (["edit"], ["object"])


def test_lost_content_ranks_above_other_edits():
    files = [([f"call({name(n)})"], [f"call({name(n)}, {name(n + 50)}, 1)"]) for n in range(40)]
    files.insert(20, (["using a = b;"], ["b;"]))
    assert read(findings_of(files))[1][0] == "b;"


def test_one_file_of_hashes_is_one_pattern():
    hexes = {"letters": "0123456789abcdef", "length": 12}
    sides = [
        [f"{name(row)}-{token(row, new)}.js {token(new, row, **hexes)}" for row in range(200)]
        for new in (0, 1)
    ]
    assert read(findings_of([sides])) == (["hashes"], [])


def test_a_class_name_that_maps_in_two_ways_is_an_exception():
    def classes(n, seed):
        return [f'<p class="css-{token(row, seed)}">' for row in range(n % 3, n % 3 + 5)]

    files = [(classes(n, 0), classes(n, 1)) for n in range(39)]
    files[7][1][2] = files[7][1][3]
    odd, _ = grouped(findings_of(files))
    assert (odd.example.path, odd.example.line) == ("f7", 3)
    assert " also " in dict(odd.remarks)["odd"]


@pytest.mark.parametrize(
    ("kind", "line"),
    [
        ("positions", "at babada app.js:91:4"),
        ("ids", "use babada as table_11"),
        ("numbers", "babada took 11"),
        ("indented", "open babada"),
    ],
)
def test_an_edit_that_breaks_the_rule_of_its_kind_is_remainder(kind, line):
    files = update([kind])
    files[5][1][3] = line
    assert line in [shown.lstrip("·") for shown in read(findings_of(files))[1]]


@pytest.mark.parametrize(("rows", "wrong"), [(3, 777), (12, 777), (12, 55 + 12)])
def test_a_wrong_number_is_remainder_among_positions_that_shift_by_many_steps(rows, wrong):
    def page(n, new):
        steps = [new * (n + 1 + 6 * (row > 7)) for row in range(rows)]
        return [f"{name(row)} app.js:{50 + row + step}" for row, step in enumerate(steps)]

    files = [(page(n, 0), page(n, 1)) for n in range(25)]
    assert read(findings_of(files)) == (["positions"], [])
    at = min(5, rows - 1)
    files[5][1][at] = f"{name(at)} app.js:{wrong}"
    assert read(findings_of(files)) == (["positions"], [files[5][1][at]])


def test_shifted_positions_new_ids_of_pictures_and_a_padded_table_are_one_pattern_each():
    def page(n, new):
        own = token(n, new, letters=string.digits, length=10)
        return [
            *(f"at {name(row)}.js:{n + row + 2 * new}:{9 + row + 4 * new}" for row in range(3)),
            *(f'<{tag} class="terminal-{own}-r1">' for tag in ("g", "text")),
            *(f"| {name(row):{9 + 4 * new}}| cell |" for row in range(3)),
        ]

    kinds, remainder = read(findings_of([(page(n, 0), page(n, 1)) for n in range(25)]))
    assert (sorted(kinds), remainder) == (["ids", "padded", "positions"], [])


def test_a_heading_has_the_line_of_the_edit_that_its_entry_speaks_of():
    files = update(["edit", "hashes"])
    files[3][0].append("total 120")
    files[3][1].append("total 12")
    verdict = verdict_of(*findings_of(files))
    assert [found.place[1] for found in commands(github.render(verdict))] == [15, 2, 9]
    assert "unmarked-update f3:15: " in text.render(verdict)


def test_a_line_that_differs_in_a_common_block_is_remainder_and_so_is_a_block_that_lacks_one():
    block = ["retry:", "  limit: 3", "  backoff: linear", "  jitter: on"]
    files = [([name(n)], [name(n), *block]) for n in range(20)]
    files[3][1][3] = "  backoff: none"
    files[4][1].append("debug: on")
    del files[5][1][2]
    entries = grouped(findings_of(files))
    left = {e.example.path: [row.text for row in e.rows(40)] for e in entries if not e.is_pattern}
    assert left == {"f3": ["  backoff: none"], "f4": ["debug: on"], "f5": files[5][1][1:]}


def test_two_values_that_swap_are_edits_and_no_move():
    files = update(["moved"])
    files.append((["a:", "on: 1", "b:", "-", "on: 0"], ["a:", "on: 0", "b:", "-", "on: 1"]))
    assert sorted(read(findings_of(files))[1]) == ["on: 0", "on: 1"]


def oddities(files):
    return [
        (e.example.path, dict(e.remarks).get("odd"))
        for e in grouped(findings_of(files))
        if not e.is_pattern
    ]


@pytest.mark.parametrize(
    ("opening", "odd"),
    [("{}:", 'it went from under "'), ("- # {}", "it went from"), ("{{", "the same line stays in")],
)
def test_values_that_swap_among_reordered_keys_are_exceptions(opening, odd):
    def users(n, new, admin):
        found = []
        for user in (2 * n, 2 * n + 1):
            keys = [f"  name: {name(user)}", f"  town: {name(user + 500)}"][:: 1 - 2 * new]
            found += [opening.format(name(user)), *keys, f"  admin: {user % 2 == admin}"]
        return found

    files = [(users(n, 0, 0), users(n, 1, 0)) for n in range(30)]
    assert read(findings_of(files)) == (["moved"], [])
    files[7] = users(7, 0, 0), users(7, 1, 1)
    assert sorted(read(findings_of(files))[1]) == ["admin: False", "admin: True"]
    assert oddities(files)[0][1].startswith(odd)


def test_a_heading_that_moves_past_a_line_is_an_exception():
    files = update(["moved"])
    rest = ["  bob", "  carol"]
    files[3][0].extend(["allow:", "  alice", "deny:", "  eve", "  mallory", *rest])
    files[3][1].extend(["allow:", "  alice", "  eve", "  mallory", "deny:", *rest])
    ((path, odd),) = oddities(files)
    assert path == "f3" and odd.endswith('went from under "deny:" to under "allow:"')


def test_a_moved_line_is_not_said_to_become_another():
    old = ["allow:", "  alice", "  bob", "deny:", "  mallory", "  eve"]
    new = ["allow:", "  bob", "  alice", "  mallory", "deny:", "  eve"]
    (entry,) = grouped(findings_of([(old, new)]))
    assert {site.how for site in entry.parts[0].sites} == {"moved"}


@pytest.mark.parametrize(
    ("kind", "old", "new"),
    [
        ("ids", ["signed with sha256"], ["signed with sha1"]),
        ("positions", ["listen 127.0.0.1:8080"], ["listen 127.0.0.1:8083"]),
        ("hashes", ["color #1a2b3c4d"], ["color #ff0a70e9"]),
        ("hashes", ["chunk babada-1a2b3c4d.js"], ["chunk babada-00000000.js"]),
        ("indented", ["  public: true"], ["      public: true"]),
        ("wrapped", ["// note", "check()"], ["// note check()"]),
    ],
)
def test_a_lone_edit_that_only_looks_like_a_kind_is_remainder(kind, old, new):
    files = update([kind], 20)
    files[7][0].extend(["-", *old])
    files[7][1].extend(["-", *new])
    assert [path for path, _ in oddities(files)] == ["f7"]


def test_among_many_rare_contexts_an_edit_of_a_line_that_others_keep_is_remainder():
    def page(n, new):
        return [f"use {name(n)} {name(n)}_{1 + new}", "-", f"sha{1 if new and n == 7 else 256}"]

    files = [(page(n, 0), page(n, 1)) for n in range(30)]
    assert oddities(files) == [("f7", "the old line stays in 29 other files")]


def test_a_column_may_shift_by_another_step_than_the_lines_of_its_file():
    def page(n, new):
        return [f" --> a.py:{3 * n + new}:{4 + 2 * new}", f'File "x.py", line {n + 7 + new}, in f']

    files = [(page(n, 0), page(n, 1)) for n in range(25)]
    assert read(findings_of(files)) == (["positions"], [])
    files[5][1][0] = " --> a.py:16:5"
    assert read(findings_of(files)) == (["positions"], ["--> a.py:16:5"])


def test_a_cut_in_a_long_line_counts_its_edits_and_the_report_says_how_to_see_them(repo):
    repo.commit(files=GUARD | {"a.out": " ".join(f"w{n}" for n in range(4000))})
    repo.write("a.out", " ".join(f"w{n}" if n % 100 else f"z{n}q" for n in range(4000)))
    for form in ("text", "html"):
        report = repo.cli("verify", "--format", form, code=1).stdout
        assert "characters with 30 more differences…]" in report
        assert "To see every rewrite in full: golden-hooks diff" in report
    assert len(set(re.findall(r"z\d+q", repo.cli("diff").stdout))) == 40


def test_the_first_screen_marks_what_is_approved():
    files = update(["ids", "edit"], 200)
    for n in (0, 100):
        files[n][1].append(f"total {n}")
    findings = findings_of(files)
    findings[100:] = [approved(f.path, f.delta.old, f.delta.new, "meant") for f in findings[100:]]
    entries = grouped(findings)
    glances = [*first_screen.patterns(entries), *first_screen.remainder(entries)]
    marks = [glance.caption()[0].startswith("approved: ") for glance in glances]
    assert marks == [False, True] * 3
    for render in (text.render, markdown.render, html.render):
        report = render(verdict_of(*findings))
        assert "4,802 changed lines (2,401 approved)" in report and "approved: ids were" in report


def test_to_join_two_words_is_no_change_of_white_space():
    files = [*update(["padded"]), (["then constructing"], ["thenconstructing"])]
    findings = findings_of(files)
    assert callouts(findings[-1]) == [] and read(findings) == (["padded"], ["thenconstructing"])


def test_a_word_is_shown_in_a_long_line_whose_base64_changed_too():
    def line(n, word, seed):
        data = base64.b64encode(random.Random(n + seed).randbytes(960)).decode()
        return [f"<img width=100 height=100 class='logo' alt='{word}' src='data:;base64,{data}'>"]

    files = [(line(n, "open", 0), line(n, "shut" if n == 4 else "open", 99)) for n in range(9)]
    for chosen in (files, files[4:5]):
        assert all("shut" in render(verdict_of(*findings_of(chosen))) for render in FORMATS)


@pytest.mark.parametrize("files", [3, 200])
def test_the_lines_of_every_deleted_file_are_in_the_summary(files):
    gone = [rewrite(f"f{n}", f"only in {name(n)}\n", None) for n in range(files)]
    summary = markdown.render(verdict_of(*gone))
    assert all(f"only in {name(n)}" in summary for n in range(files))


def test_a_long_summary_names_every_place_of_a_pattern():
    summary = markdown.render(verdict_of(*findings_of(update(["ids", "edit"], 200))))
    assert all(f"# f{n}:2-7\n" in summary and f"# f{n}:9-14\n" in summary for n in range(200))


def test_every_format_has_one_order_and_one_count():
    files = update(["ids", "edit"], 200)
    for n, word in ((31, "total 12"), (7, "a longer line, that is new")):
        files[n][0].append("total 120")
        files[n][1].append(word)
    verdict = verdict_of(*findings_of(files), checked={"guarded_changes": 200})
    report = json.loads(json_report.render(verdict))
    order = [report["findings"][e["parts"][0]["finding"]]["path"] for e in report["entries"]]
    assert [found.place[0] for found in commands(github.render(verdict))] == order
    for shown in (render(verdict) for render in FORMATS):
        assert shown.index(f"{order[0]}:15") < shown.index(f"{order[1]}:15")
        assert "(1,200 places in 200 files)" in shown and "200 errors (200 guarded files)" in shown
    tally = "4,804 changed lines: 4,800 in 2 patterns, and 4 in the remainder"
    assert tally in markdown.render(verdict) and tally in html.render(verdict)


def test_a_long_remainder_is_told_by_the_lines_that_many_files_gain():
    def errors(n):
        return ["## Errors", *(f"{name(n)} fails at {name(row)}" for row in range(9 + n))]

    files = [([name(n)], [name(n), *errors(n)]) for n in range(12)]
    for render in (text.render, markdown.render, html.render):
        assert "in the remainder, 12 files gain" in render(verdict_of(*findings_of(files)))


def test_what_a_pattern_moves_is_named():
    def page(n, new):
        rest = [f"step {name(row)}" for row in range(9)]
        return [*rest, f"close {name(n)}"] if new else [f"close {name(n)}", *rest]

    for count in (12, 200):
        verdict = verdict_of(*findings_of([(page(n, 0), page(n, 1)) for n in range(count)]))
        assert f"close {name(9)}" in markdown.render(verdict)[:4000]
        assert f"close {name(9)}" in commands(github.render(verdict))[0].message


def test_a_remainder_that_fits_the_first_screen_is_drawn_once_and_not_folded():
    files = update(["ids", "edit"], 200)
    files[7][1].append("surprise")
    summary = markdown.render(verdict_of(*findings_of(files)))
    assert summary.count("surprise") == 1
    assert summary.index("<details open>") < summary.index("surprise") < summary.index("<details>")


def test_a_tests_name_is_whole_in_markdown():
    entry = "cart > totals > adds *tax* 1"
    finding = rewrite("a", "1\n", "2\n", about=About(f"snapshot '{entry}' ", entry=entry))
    assert f"`'{entry}'`" in markdown.render(verdict_of(finding))


def test_review_asks_in_the_order_of_the_report(repo):
    old = {"a.out": "x\n", "b.out": "title\n---\n", "c.out": "total 120\n", "d.out": "row\n" * 20}
    repo.commit(files=GUARD | old)
    new = {"a.out": "x\ny z\n", "b.out": "title\n-----\n", "c.out": "total 12\n", "d.out": "row\n"}
    for path, content in new.items():
        repo.write(path, content)
    report = repo.cli("verify", code=1).stdout
    asked = repo.cli("review", stdin="s\n" * 4).stdout
    assert sorted(old, key=asked.index) == sorted(old, key=report.index) != sorted(old)


def test_the_benchmark_finds_a_bad_line_only_where_it_is_drawn(repo, tmp_path):
    repo.commit(files={f"f{n}.out": "Tax\n-\ntotal 120\n" for n in range(9)})
    repo.commit(files={f"f{n}.out": f"VAT\n-\ntotal {12 if n == 4 else 120}\n" for n in range(9)})
    listed = tmp_path / "cases.json"
    case = {"repository": repo.path.name, "glob": "*.out", "commit": repo.git("rev-parse", "HEAD")}
    places = ({"path": f"f{n}.out", "at": 3, "added": [3], "removed": [3]} for n in (4, 5))
    listed.write_text(json.dumps([case | {"bad": [place]} for place in places]))
    found, missed = map(regressions.outcome, regressions.cases(listed, repo.path.parent))
    assert (found[:3], missed[:3]) == ((20, True, True), (20, False, False))
