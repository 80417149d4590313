"""Files that hold both input and expected output, from the edit to its approval."""

import pytest

from golden_hooks.common.errors import ConfigError
from golden_hooks.expectations.inline import patterns, workers
from golden_hooks.guard import values
from tests.expectations.inline import mixed
from tests.guard.project import CONFIG, started

_CASES = '[guard]\n[[guard.sections]]\npaths = ["*.case"]\n'


def errors(project, files):
    for path, text in files.items():
        project.write(path, text)
    project.git("add", "--all")
    return [found for found in project.judge(staged=True).findings if found.severity == "error"]


def edited(*pairs):
    files = dict(mixed.FILES)
    for old, new in pairs:
        files = {path: text.replace(old, new) for path, text in files.items()}
    return files


@pytest.fixture(scope="module")
def shared(tmp_path_factory):
    return started(tmp_path_factory.mktemp("mixed") / "project", mixed.FILES, mixed.CONFIG)


@pytest.fixture
def project(shared):
    shared.git("reset", "--quiet", "--hard", "main")
    return shared


def test_input_and_line_ends_are_free(project):
    assert errors(project, edited(("bill", "invoice"))) == []
    assert errors(project, {p: f"\ufeff{t}" for p, t in edited(("\n", "\r\n")).items()}) == []


@pytest.mark.parametrize("also", [(), [("bill", "invoice")]], ids=["output", "both"])
def test_a_changed_output_is_one_rewrite_at_its_line(project, also):
    files = edited(("119", "120"), *also)
    found = errors(project, files)
    assert sorted(finding.path for finding in found) == sorted(files)
    for finding in found:
        assert b"119" in finding.delta.old and b"120" in finding.delta.new
        assert "120" in files[finding.path].splitlines()[finding.line - 1]


def test_an_id_stages_or_restores_only_its_value(project):
    files = edited(("119", "120"), ("7", "8"), ("\n", "\r\n"))
    project.commit("other line ends", edited(("\n", "\r\n")))
    found = errors(project, files)
    project.git("reset", "--quiet")
    wanted, unwanted = ([f.id for f in found if value in f.delta.new] for value in (b"120", b"8"))
    project.cli("approve", *wanted, "--reason", "A new rate")
    kept = {path: text.encode() for path, text in edited(("119", "120"), ("\n", "\r\n")).items()}
    assert {path: (project / path).read_bytes() for path in files} != kept
    assert project.refused() == []
    project.cli("restore", *unwanted)
    assert {path: (project / path).read_bytes() for path in files} == kept
    assert project.git("diff", "--name-only") == ""


@pytest.mark.parametrize(
    ("path", "old", "new", "refused"),
    [
        ("a.slt", "query I\nselect bill", "query I\nselect 1\n----\n1\n\nquery I\nselect bill", 0),
        ("a.slt", "statement ok\ncreate table bill\n\n", "", 0),
        ("a.slt", "statement ok\ncreate", "statement error full\ncreate", 1),
        ("a.slt", "statement ok\ncreate table bill", "statement error full\ncreate table b", 1),
        ("a.slt", "query I\nselect bill\n----\n119", "query error\nselect bill\n----\nno\n", 1),
        ("a.slt", "\n\nquery I\nselect bill\n----\n119", "", 1),
        # A new case with the old output does not hide that the edited one has another.
        ("a.slt", "bill\n----\n119", "other\n----\n119\n\nquery I\nselect bills\n----\n120", 1),
        ("testdata/sum", "sum bill", "first\n----\n1\n\nsum bill", 0),
        ("a.ml", "[%expect {| 7 |}]", "[%expect.unreachable]", 1),
        ("a.ml", "7 |}]", "7 |}]\n[@@expect.uncaught_exn {| Exit |}]", 1),
        ("Tests/A.swift", "} expansion", '} diagnostics: {\n "no"\n } expansion', 1),
        ("shop.py", "    >>> bill", "    >>> setup()\n    >>> 1\n    1\n    >>> bill", 0),
        ("a.mlir", "// CHECK: 7", "// CHECK: 7\n// CHECK-NEXT: more", 1),
        ("a.mlir", "bill\n", "new\n// CHECK: 1\nbill\n", 0),
        ("é.case", "=== tax", "=== new\n--- expect\n1\n\n=== tax", 0),
    ],
)
def test_cases_come_and_go(project, path, old, new, refused):
    assert len(errors(project, {path: mixed.FILES[path].replace(old, new)})) == refused
    if refused and "select bills" not in new and "table b" not in new:
        project.cli("restore", path)
        assert project.read(path).split() == mixed.FILES[path].split()


def test_a_config_that_drops_or_changes_a_section_needs_a_marker(project):
    wider = mixed.CONFIG.replace('"*.case"', '"*.case", "*.slt"')
    wider += '[[guard.sections]]\npaths = ["a.ml"]\nformat = "doctest"\n'
    assert errors(project, {CONFIG: wider}) == []
    case = {"é.case": mixed.FILES["é.case"].replace("119", "120")}
    for config in ("[guard]\n", mixed.CONFIG.replace(mixed.PATTERN, "(?P<value>tax)")):
        assert {found.path for found in errors(project, {CONFIG: config, **case})} == {
            CONFIG,
            *case,
        }


@pytest.mark.parametrize(
    ("setting", "message"),
    [
        ("pattern = '(?P<value>'", "is malformed"),
        ("pattern = '(?P<name>.*)'", "has no group"),
        ("pattern = '(?P<value>absent)'", "matches nothing"),
        ("pattern = '(?P<value>.)+'", "repeats its group"),
        (r"pattern = '(?P<value>(?:\w|\w\w?)+)\d'", "slow.case.* ran for over"),
        ("format = 'filechek'", "filecheck"),
        ("", "must be given"),
        ("format = 'doctest'\n[[guard.sections]]\npaths = ['no']\nformat = 'doctest'", "no file"),
    ],
)
def test_a_section_that_cannot_work_is_an_error(project, monkeypatch, setting, message):
    if "slow" in message:
        monkeypatch.setattr(patterns, "SECONDS", 0.05)
        project.write("slow.case", "a" * 100_000 + "-1")
    with pytest.raises(ConfigError, match=message):
        errors(project, {CONFIG: _CASES + setting})


@pytest.mark.parametrize("start", [workers._START, "raise SystemExit"], ids=["working", "dead"])
def test_other_processes_give_the_same_verdict(project, monkeypatch, start):
    files = edited(("119", "120")) | {"a.ml": "[%expect {| 119"}
    alone = errors(project, files)
    for name in ("_PARSED_ALONE", "_BATCH_BYTES"):
        monkeypatch.setattr(values, name, 300)
    monkeypatch.setattr(values.system, "cpu_count", lambda: 2)
    monkeypatch.setattr(workers, "_START", start)
    parsed_here, parse = [], values.parse_file
    monkeypatch.setattr(values, "parse_file", lambda *it: parsed_here.append(it) or parse(*it))
    assert [found.id for found in errors(project, files)] == [found.id for found in alone]
    assert (len(parsed_here) < len(files)) == (start != "raise SystemExit")
