"""A blanket update, read through the real commands."""

import json
import re
import shlex
import subprocess
import sys
from html import unescape
from pathlib import Path

import cmarkgfm
import pytest

from benchmarks import ranking
from golden_hooks.report.digest.grouping import grouped
from golden_hooks.report.formats import github, markdown
from tests.report.support import approved, commands, rewrite, verdict_of

GUARD = {".golden/config.toml": '[guard]\npaths = ["*.out"]\npresets = []\n'}
ALONE = "only expectations changed"


def word(number):
    return "".join(chr(ord("a") + int(digit)) for digit in str(number))


def page(n, version, total=120):
    rows = "".join(f"{word(n)} row {row} id {n * 1000 + row * version}\n" for row in range(30))
    return f"{rows}total {total}\nend\n"


def pages(version, count=60):
    return {f"p{n}.out": page(n, version) for n in range(count)}


def test_a_refusal_at_commit_is_two_screens_and_its_command_shows_the_rest(repo):
    repo.commit(files=GUARD | pages(1))
    for name, content in (pages(7) | {"p41.out": page(41, 7, total=12)}).items():
        repo.write(name, content.replace("row 3 ", f"row {name[1:-4]}x "))
    repo.git("add", "--all")
    lines = repo.cli("verify", "--staged", code=1).stdout.split("\n")
    assert len(lines) < 100 and ALONE in lines[0]
    assert lines[2].startswith('  numbers changed beside "id" (')
    assert lines[5:7] == ['  p41.out:31: "120" became "12"', "    +total 12"]
    (offer,) = (line for line in lines if line.startswith("To see every rewrite"))
    assert offer.endswith(" diff --staged")
    whole = repo.cli("diff", "--staged").stdout
    assert all(f"id {n * 1000 + 29 * 7}\n" in whole for n in range(60))


def test_words_of_the_changes_own_code_explain_an_edit(repo):
    repo.commit(files=GUARD | {"a.out": "Cart\n", "b.out": "Total\n", "app.py": "title = 'Cart'\n"})
    for name, content in {"a.out": "Basket\n", "b.out": "Oops\n"}.items():
        repo.write(name, content)
    assert ALONE in repo.cli("verify", "--format", "markdown", code=1).stdout
    repo.write("app.py", "title = 'Basket'\n")
    report = repo.cli("verify", code=1).stdout
    assert report.index("b.out") < report.index("a.out") and ALONE not in report


@pytest.mark.parametrize(("call", "is_alone"), [("f(1)", True), ("f(2)", False)])
def test_code_beside_an_inline_snapshot_counts_as_code(repo, call, is_alone):
    source = "test('a', () => {{\n  const x = {};\n  expect(x).toMatchInlineSnapshot(`{}`);\n}});\n"
    config = {".golden/config.toml": "[guard]\ninline = true\n"}
    repo.commit(files=config | {"a.test.js": source.format("f(1)", 1)})
    repo.write("a.test.js", source.format(call, 2))
    assert (ALONE in repo.cli("verify", code=1).stdout) is is_alone


def test_a_changed_body_is_not_buried_by_changed_headers(repo):
    def snaps(expression):
        form = "---\nsource: src/lib.rs\nexpression: {}\n---\nrow {}\ntotal 5\n"
        return {f"snapshots/t{n}.snap": form.format(expression(n), n) for n in range(30)}

    config = {".golden/config.toml": '[guard]\npresets = ["insta"]\n'}
    repo.commit(files=config | snaps(lambda _: "out"))
    for name, content in snaps(word).items():
        repo.write(name, content.replace("27\ntotal 5", "27\ntotal 0"))
    first = commands(repo.cli("verify", "--format", "github", code=1).stdout)[0]
    assert first.place == ("snapshots/t27.snap", 6)


def test_a_jest_value_has_its_tests_name_and_its_group_a_command_that_works(repo):
    def snap(total):
        return f"// Jest Snapshot v1\n\nexports[`cart adds tax 1`] = `\ntotal {total}\n`;\n"

    config = {".golden/config.toml": '[guard]\npresets = ["jest"]\n'}
    names = ("__snapshots__/a b.js.snap", "__snapshots__/c.js.snap")
    repo.commit(files=config | dict.fromkeys(names, snap(1)))
    repo.write(names[0], snap(2))
    repo.write(names[1], snap(3))
    assert "cart adds tax 1" in repo.cli("verify", code=1).stdout
    html = repo.cli("diff", "--format", "html").stdout.replace("&#39;", "'")
    command = f"approve {repo.verify(code=1).findings()[0]['id']} --reason"
    assert command in html
    repo.cli(*shlex.split(command), "tax rises")
    assert [path for _, path in repo.verify(code=1).errors] == [names[1]]


def test_an_approval_that_was_bound_to_an_edit_says_so(repo):
    repo.commit(files=GUARD | {"a.out": "beta: off\n"})
    repo.write("a.out", "beta: on\n")
    repo.cli("approve", "--edit", "off", "on", "--reason", "launch")
    assert 'bound: approved only for "off" to "on"' in repo.cli("verify").stdout
    assert repo.verify().findings("marked-update")[0]["bound"] == [["off", "on"]]


def test_a_commit_hears_of_a_rename_without_its_diff(repo):
    snap = "__snapshots__/a.test.js.snap"
    repo.commit(files={".golden/config.toml": '[guard]\npresets = ["jest"]\n'})
    repo.commit(files={snap: "exports[`bill 1`] = `119`;\n"})
    repo.write(snap, "exports[`invoice 1`] = `119`;\n")
    repo.git("add", "--all")
    _, *rest = repo.cli("verify", "--staged").stdout.splitlines()
    assert rest == ["  renamed: 'bill 1' became 'invoice 1': 119", "", "ok: 1 notice"]
    assert "+'invoice 1':" in repo.cli("verify").stdout


def test_an_agent_is_named_beside_its_reason_and_parts_a_group():
    own, agents = (
        approved(n, "1", "2", "tax", agents=a) for n, a in (("a", ()), ("b", ("codex",)))
    )
    assert markdown.render(verdict_of(own, agents)).count("**Agent:** approved by codex") == 1


def test_a_clean_commit_counts_nothing_that_is_not_there(repo):
    repo.commit(files=GUARD | {"a.out": "1\n"})
    assert repo.cli("verify", "--staged").stdout == "ok\n"


def test_the_summary_opens_with_the_odd_line_and_holds_every_changed_one():
    old, new = ("".join(page(n, version) for n in range(20)) for version in (1, 7))
    findings = [rewrite(f"d/p{n}", page(n, 1), page(n, 7)) for n in range(30)]
    findings.append(rewrite("d/long", old, new.replace("bj row 20", "oops row 20")))
    summary = markdown.render(verdict_of(*findings))
    assert "+ 629 │ oops row 20" in summary[:500]
    assert "│ bj row 29 id 19203\n" in summary and "more differing lines" not in summary
    assert commands(github.render(verdict_of(*findings)))[0].place == ("d/long", 629)


def test_where_many_files_shrank_only_the_first_few_go_ahead_of_a_changed_value():
    shrunk = [rewrite(f"s{n}", "a\n" * 20, f"{word(n)}x\n") for n in range(10)]
    entries = grouped([*shrunk, rewrite("t", "sum 5\n", "sum 6\n")])
    assert entries[3].example.path == "t"
    assert all(entry.callouts for entry in entries[4:11])


def test_the_summary_shows_an_image_from_both_commits():
    finding = rewrite("a (1)|b.png", b"\x89PNG\r\n\x1a\n\0a", b"\x89PNG\r\n\x1a\n\0b")
    trees = ("https://forge.invalid/o/r/blob/111", "https://forge.invalid/o/r/blob/222")
    html = cmarkgfm.github_flavored_markdown_to_html(
        markdown.render(verdict_of(finding), trees=trees)
    )
    assert all(f'<img src="{tree}/a%20%281%29%7Cb.png?raw=true"' in html for tree in trees)
    drift = verdict_of(finding._replace(rule="baseline-drift"))
    assert "![" not in markdown.render(drift, trees=trees) + markdown.render(verdict_of(finding))


def test_the_benchmark_finds_its_plants_and_no_others(repo):
    repo.commit(files=pages(1, 6))
    repo.commit(files=pages(7, 6))
    trials = list(ranking.trials(repo.path, "*.out", commits=1, plants=1, seed=0))
    assert [trial.plant.kind for trial in trials] == ["new", "neighbour"]
    assert not any(ranking.outcomes(trial)["absent"] for trial in trials)
    assert ranking.outcomes(trials[0]._replace(report=trials[1].report))["absent"]


def test_the_command_of_a_group_never_approves_the_odd_edit_of_one_of_its_files(repo):
    names = [f"p{n}.out" for n in range(6)]
    repo.commit(files=GUARD | dict.fromkeys(names, "title\n\ntotal 120\n"))
    for name in names:
        repo.write(name, f"title\nnew line\n\ntotal {12 if name == 'p3.out' else 120}\n")
    page = repo.cli("verify", "--format", "html", code=1).stdout
    odd, group = map(unescape, re.findall('<code tabindex="0">golden-hooks (.*?)</code>', page))
    assert odd != group
    repo.cli(*shlex.split(group)[:-1], "a new line")
    assert [path for _, path in repo.verify(code=1).errors] == ["p3.out"]
    repo.cli(*shlex.split(odd)[:-1], "a lower total")
    repo.verify()


def test_the_example_puts_its_bug_first(tmp_path):
    example = Path(__file__).parents[2] / "examples/blanket_update.py"
    subprocess.run((sys.executable, example, page := tmp_path / "review.html"), check=True)
    first, rest = page.read_text("utf-8").split('<article class="card" id="e2"')
    assert "<ins>37.20</ins>" in first
    assert "24 places in 24 snapshots" in rest


def test_a_brief_refusal_still_names_the_deletions(repo):
    repo.commit(files=GUARD | {f"p{n}.out": f"{word(n)} was{word(n)}\n" for n in range(40)})
    for n in range(30):
        repo.write(f"p{n}.out", f"{word(n)} now{word(n)}\n")
    repo.git("rm", "-q", *(f"p{n}.out" for n in range(30, 40)))
    repo.git("add", "-A")
    said = repo.cli("verify", "--staged", code=1).stdout
    assert "was deleted with no update marker (and 9 more)" in said


def test_an_odd_edit_of_a_long_line_is_not_drawn_twice(repo):
    rows = [{"id": n, "name": f"user{n}", "admin": False} for n in range(200)]
    repo.commit(files=GUARD | {"users.out": json.dumps(rows)})
    rows[3]["name"], rows[100]["admin"], rows[190]["id"] = "User Three", True, 5
    repo.write("users.out", json.dumps(rows))
    assert repo.cli("verify", code=1).stdout.count('"admin": true') == 1


def test_padding_and_underlines_rank_below_a_value():
    rule = rewrite("rule", "title\n-----\n", "title\n--------\n")
    others = [rewrite(f"f{n}", f"count {n}\n", f"count {n * 7 + 9}\n") for n in range(3)]
    assert grouped([rule, *others])[-1].example.path == "rule"


def test_an_approved_commit_gives_its_reason_once_and_no_diffs_but_for_a_callout(repo):
    repo.commit(files=GUARD | {f"p{n}.out": page(n, 1) for n in range(10)})
    for n in range(10):
        repo.write(f"p{n}.out", page(n, 2) if n else "")
    repo.cli("approve", "--all", "--reason", "new ids")
    repo.git("add", "-A")
    emptied, _, rest = repo.cli("verify", "--staged").stdout.rpartition("notice marked-update")
    assert "! emptied" in emptied
    assert "(and 8 more)\n  reason: new ids (approved)\nApproved diffs are not shown" in rest
    assert " +" not in rest
