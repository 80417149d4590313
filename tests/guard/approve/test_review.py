"""review, by expectation and by the entries of the report."""

import hashlib
import os
import subprocess

import pytest

from tests.guard.approve.test_edit_bound import SNAP, jest
from tests.guard.project import CONFIG, Project
from tests.support import GOLDEN_HOOKS

BEFORE = {"a": "lib 1.0 a", "b": "lib 1.0 b", "c": "lib 1.0 c", "gone": "g", "total": "119"}
AFTER = {"a": "lib 1.1 a", "b": "lib 1.1 b", "c": "lib 1.1 c", "total": "666"}


@pytest.fixture
def project(tmp_path):
    project = Project.create(tmp_path / "project")
    config = '[guard]\npresets = ["jest"]\ninline = true\n'
    project.commit(files={CONFIG: config, SNAP: jest(**BEFORE)})
    return project


@pytest.mark.parametrize("staged", [False, True])
def test_some_entries_of_a_file_are_accepted_and_others_restored(project, staged):
    project.write(SNAP, jest(**AFTER))
    if staged:
        project.git("add", "--all")
    output = project.cli("review", stdin="r\nr\na\nbump\n").stdout
    assert "(3 places in 3 snapshots)" in output
    assert "3 accepted, 2 restored, 0 left." in output
    assert project.read(SNAP) == jest(**BEFORE | AFTER | {"total": "119"})
    assert project.rules() == ["marked-update"] * 3
    assert project.git("diff", "--name-only") == ""


def test_a_group_can_be_decided_one_by_one(project):
    project.write(SNAP, jest(**BEFORE | AFTER | {"total": "119"}))
    assert (
        "1 accepted, 1 restored, 1 left." in project.cli("review", stdin="e\na\nx\nr\ns\n").stdout
    )
    assert [(it.entry, it.reason) for it in project.judge(staged=True).findings] == [("a 1", "x")]
    assert [it.entry for it in project.judge().findings] == ["c 1", "a 1"]


def test_an_inline_literal_is_restored_and_the_code_around_it_stays(project):
    source = "test('t', () => {{\r\n  expect({}).toMatchInlineSnapshot(`{}`);\r\n}});\r\n"
    project.commit(files={"a.test.js": source.format("total()", "119")})
    project.write("a.test.js", "// new\r\n" + source.format("total(2)", "666"))
    project.cli("review", stdin="r\n")
    assert project.read("a.test.js") == "// new\r\n" + source.format("total(2)", "119")


JS = "test('t', () => {\n  expect(a).toMatchInlineSnapshot(%s);\n  expect(a).%s;\n});\n"
PY = "def test_t():\n    assert a == snapshot(%s)\n    assert %s == snapshot(%s)\n"
ARIA, MATCHED = "toMatchAriaSnapshot(`%s`)", "toMatchInlineSnapshot({ id: any }%s)"


@pytest.mark.parametrize(
    ("path", "before", "after"),
    [
        ("a.test.js", JS % ("`\n 1\n`", ARIA % "- a"), JS % ("", ARIA % "")),
        ("a.test.js", JS % ("", MATCHED % ", `2`"), JS % ("", MATCHED % "")),
        ("test_a.py", PY % ("[1]", "a", "[1]"), PY % ("", "a", "[1]")),
        ("test_a.py", PY % ("1", "b", "2"), PY % ("", "b", "3")),
        ("test_a.py", PY % ("1", "b", "2"), PY % ("", "b", "")),
        ("test_a.py", PY % ("", "a", "2"), PY % ("", "a", "")),
    ],
)
def test_an_emptied_call_gets_its_literal_back(project, path, before, after):
    project.commit(files={path: before})
    project.write(path, "\n" + after.replace(" a ==", " c =="))
    project.git("add", path)
    assert "0 left" in project.cli("review", stdin="r\nr\n").stdout
    assert project.read(path) == "\n" + before.replace(" a ==", " c ==")
    assert not project.judge(staged=True).findings


def test_a_deleted_assertion_is_not_restored_into_another_call(project):
    project.commit(files={"test_a.py": PY % ("1", "b", "")})
    project.write("test_a.py", after := "def test_t():\n    assert b == snapshot()\n")
    assert "no place left" in project.cli("review", stdin="r\n").stderr
    assert project.read("test_a.py") == after


def snaps(**tests):
    """A file of testthat, from the values of each test."""
    return "".join(
        f"# {name}\n\n" + "---\n\n".join(f"    Code\n      {value}\n\n" for value in values)
        for name, values in tests.items()
    )


@pytest.mark.parametrize(
    "edited",
    [
        {"one": "aXc", "two": "d", "three": "e"},
        {"one": "abc", "three": "e"},
        {"one": "ac", "two": "d", "three": "e"},
        {"two": "d", "three": "e"},
    ],
)
def test_testthat_entries_are_restored_byte_for_byte(project, edited):
    path, before = "tests/testthat/_snaps/a.md", snaps(one="abc", two="d", three="e")
    project.commit(files={CONFIG: '[guard]\npresets = ["testthat"]\n', path: before})
    project.write(path, snaps(**edited))
    assert "0 left" in project.cli("review", stdin="r\n" * 3).stdout
    assert project.read(path) == before


def test_restoring_a_renamed_file_says_that_the_new_one_stays(tmp_path):
    project = Project.guarded(tmp_path / "renamed")
    before = project.read("a.golden")
    project.git("mv", "a.golden", "c.golden")
    project.edit("c.golden", 3)
    assert "The new c.golden stays" in project.cli("review", stdin="r\n").stdout
    assert project.read("a.golden") == before


@pytest.fixture
def goldens(tmp_path):
    project = Project.create(tmp_path / "goldens")
    config = '[guard]\npaths = ["out/**"]\n'
    project.commit(files={CONFIG: config, "out/a.golden": "1\n"})
    return project


def test_a_test_file_that_cannot_be_read_is_not_restored(project):
    project.commit(files={"test_a.py": PY % ("1", "b", "2")})
    project.write("test_a.py", typed := PY % ("1", "b", "2") + "    assert c == snapshot([3\n")
    assert "cannot be told from its code" in project.cli("review", stdin="r\n").stderr
    assert project.read("test_a.py") == typed


def test_a_line_that_cancels_another_is_removed_alone(goldens):
    goldens.commit(files={(path := "out/PublicAPI.Unshipped.txt"): "A.Old()\n"})
    goldens.write(path, "A.Old()\n*REMOVED*A.Gone()\nA.New()\n")
    goldens.git("add", path)
    goldens.cli("review", stdin="r\n")
    assert goldens.read(path) == goldens.git("show", f":{path}") + "\n" == "A.Old()\nA.New()\n"


def test_the_header_of_an_insta_snapshot_stays(goldens):
    form = "---\nsource: src/lib.rs\nexpression: {}\n---\n{}\n"
    goldens.commit(files={"out/a.snap": form.format("old", 1)})
    goldens.write("out/a.snap", form.format("new", 2))
    goldens.cli("review", stdin="r\n")
    assert goldens.read("out/a.snap") == form.format("new", 1)


@pytest.mark.parametrize("path", ["out/a.golden/work.txt", "out", "out/a.golden"])
def test_what_stands_in_the_place_of_a_deleted_file_stays(goldens, path):
    goldens.git("rm", "out/a.golden")
    goldens.write(".git/info/exclude", "out\n")
    goldens.write(path, "work")
    assert "move it away" in goldens.cli("review", stdin="r\n").stderr
    assert goldens.read(path) == "work"


@pytest.mark.parametrize("answer", [b"r\n", b"a\nwhy\n"])
def test_a_file_that_changed_since_it_was_shown_is_asked_about_again(goldens, answer):
    goldens.write("out/a.golden", "2\n")
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen((*GOLDEN_HOOKS, "review"), cwd=goldens.path, **pipes) as review:
        assert review.stdout.readline().startswith(b"[1/1]")
        goldens.write("out/a.golden", "3\n")
        assert b"+3" in review.communicate(answer)[0].partition(b"changed while")[2]
    assert not goldens.markers()
    assert goldens.read("out/a.golden") == "3\n"


def test_what_a_restore_overwrites_is_kept(goldens):
    goldens.write("out/a.golden", "staged\n")
    goldens.git("add", "--all")
    goldens.write("out/a.golden", "work-tree\n")
    said = goldens.cli("review", stdin="r\n").stdout
    (folder,) = (goldens / ".git/golden-hooks-restored").iterdir()
    assert folder.name in said and goldens.git("status", "--short") == ""
    for side in ("staged", "work-tree"):
        assert (folder / side / "out/a.golden").read_text() == f"{side}\n"


def test_the_other_files_of_a_baseline_are_named_before_the_question(goldens):
    goldens.write_baseline("b", "1\n")
    goldens.commit()
    goldens.write_baseline("b", "2\n")
    goldens.write(".golden/b/notes.txt", "work")
    assert ".golden/b/notes.txt" in goldens.cli("review", stdin="s\n").stdout


def update(project, old, new):
    project.commit(files={f"out/f{n}": text for n, text in enumerate(old)})
    for n, text in enumerate(new):
        project.write(f"out/f{n}", text)


def questions(project, *names, answers="s\n" * 9):
    """What is printed before each prompt."""
    return project.cli("review", *names, stdin=answers).stdout.split("[?] help? ")[:-1]


def refused(project):
    return [it.path for it in project.judge().findings if it.severity == "error"]


def digests(seed, count):
    return [hashlib.sha256(f"{n}{seed}".encode()).hexdigest()[:40] + "\n" for n in range(count)]


def test_an_exception_is_asked_about_first_and_alone(goldens):
    old = [f"u{n}\nbeta: off\nk\nadmin: off\n" for n in range(30)]
    new = [text.replace("beta: off", "beta: on") for text in old]
    new[27] = new[27].replace("admin: off", "admin: on")
    update(goldens, old, new)
    (named,) = questions(goldens, "out/f27")
    assert "odd: " in named
    exception, pattern = questions(goldens, answers="s\na\nbeta is on for all\n")
    assert exception.startswith("[1/2] out/f27\n")
    assert exception.index("odd: ") < exception.index("+admin: on") < exception.index("pattern: ")
    assert "(29 places in 29 files)" in pattern and "[a]ccept all 29" in pattern
    assert refused(goldens) == ["out/f27"]


def test_a_kind_of_churn_is_one_question(goldens):
    update(goldens, digests("a", 12), digests("b", 12))
    (asked,) = questions(goldens, answers="a\nnew seed\n")
    assert "hashes changed (12 places in 12 files)" in asked
    assert "noise if: their inputs were meant to change" in asked
    assert refused(goldens) == []


def test_deciding_each_draws_the_whole_diff(goldens):
    old, new = digests("a", 200), digests("b", 200)
    update(
        goldens, ["".join(old[:100]), "".join(old[100:])], ["".join(new[:100]), "".join(new[100:])]
    )
    together, first, second = questions(goldens, answers="e\ns\ns\n")
    assert not all(line in together for line in new)
    assert all(line in first + second for line in new)


def test_a_long_remainder_beside_a_pattern_is_drawn_in_full(goldens):
    added = [f"{'x' * n} is new\n" for n in range(1, 120)]
    update(goldens, ["Tax\n-\n"] * 5, ["VAT\n-\n" + "".join(added), *["VAT\n-\n"] * 4])
    remainder, _ = questions(goldens)
    assert all(f"+{line}" in remainder for line in added) and '"Tax" became "VAT"' in remainder


def test_every_edit_of_a_pattern_is_drawn(goldens):
    words = [a + b for a in "abcdefgh" for b in "klmnopqr"]
    old, new = ("".join(f"{word}\n-\n" for word in side) for side in (words, map(str.upper, words)))
    update(goldens, [old] * 3, [new] * 3)
    (asked,) = questions(goldens)
    assert all(f"+{word.upper()}" in asked for word in words)


def test_each_value_of_a_shared_remainder_is_drawn(goldens):
    update(
        goldens, ["beta: off\n", "admin: off\n", "one\n", "two\n"], ["beta: on\n", "admin: on\n"]
    )
    goldens.git("rm", "out/f2", "out/f3")
    asked = questions(goldens)
    assert len(asked) == 2
    assert all(line in "".join(asked) for line in ("+beta: on", "+admin: on", "-one", "-two"))


def test_a_new_mode_does_not_hide_in_a_pattern(goldens):
    update(goldens, ["Tax\n"] * 20, ["VAT\n"] * 20)
    (goldens / "out/f7").chmod(0o755)
    (alone,) = (asked for asked in questions(goldens) if "changed its mode" in asked)
    assert "out/f7" in alone and "ccept all" not in alone


def test_an_exception_that_is_all_of_a_change_says_why_it_is_one(goldens):
    update(goldens, ["beta: off\n"] * 29 + ["admin: off\n"], ["beta: on\n"] * 29 + ["admin: on\n"])
    exception, _ = questions(goldens)
    assert "odd: " in exception and "+admin: on" in exception


def test_a_file_that_cannot_be_restored_does_not_hold_back_the_others(goldens):
    update(goldens, ["one\n", "two\n"], [])
    goldens.git("rm", "out/f0", "out/f1")
    goldens.write(".git/info/exclude", "f0\n")
    goldens.write("out/f0/work.txt", "work")
    assert "1 restored, 1 left" in goldens.cli("review", stdin="r\nr\nr\n").stdout
    assert (goldens.read("out/f0/work.txt"), goldens.read("out/f1")) == ("work", "two\n")


@pytest.mark.parametrize("base", [(), ("--base", "main")])
def test_a_committed_branch_is_reviewed(project, base):
    project.branch("work")
    project.commit(files={SNAP: jest(**AFTER)})
    said = project.cli("review", *base, stdin="r\nr\na\nbump\n").stdout
    assert "3 accepted, 2 restored, 0 left." in said and not project.refused()
    project.commit()
    assert project.rules("main") == ["marked-update"] * 3


def test_a_drifted_baseline_is_offered_and_stores_what_was_shown(project):
    for name in ("help", "total"):
        project.write_baseline(name, "119\n", f"cat {name}.txt")
    project.commit(files={"help.txt": "Usage\n", "total.txt": "-5\n"})
    said = project.cli("review", stdin="a\nCapitalise\ns\n").stdout
    assert "+Usage" in said and "+-5" in said and "1 accepted, 0 restored, 1 left." in said
    assert project.verify("--all", code=1).errors == [
        ("baseline-drift", ".golden/total/output.txt")
    ]


def test_a_terminal_needs_one_key_and_explains_the_keys(goldens):
    pty = pytest.importorskip("pty")
    before = goldens.read("out/a.golden")
    goldens.write("out/a.golden", "2\n")
    ours, theirs = pty.openpty()
    streams = dict.fromkeys(("stdin", "stdout"), theirs)
    with subprocess.Popen((*GOLDEN_HOOKS, "review"), cwd=goldens.path, **streams) as review:
        drawn = b""
        for asked, key in enumerate((b"\x1b[A", b"?", b"r"), 1):
            while drawn.count(b"help? ") < asked:
                drawn += os.read(ours, 4096)
            os.write(ours, key)
    os.close(ours)
    os.close(theirs)
    assert b"a copy is kept" in drawn and review.returncode == 0
    assert goldens.read("out/a.golden") == before
