"""Which files the guard reaches, and which it refuses on their way in."""

import os

import pytest

from golden_hooks.git import objects
from golden_hooks.git.change import staged_change
from golden_hooks.git.repository import Repository
from golden_hooks.git.snapshot import Listing
from golden_hooks.guard.verify import guards_anything, verify_markers
from golden_hooks.options import Options
from tests.guard.project import CONFIG, Project, hook_refuses, started


def start(path, guard, *names):
    project = Project.create(path)
    project.commit(files={CONFIG: f"[guard]\n{guard}\n", **{name: name + "\n" for name in names}})
    return project


def stage(project, files):
    for name, content in files.items():
        project.write(name, content)
    project.git("add", "--all")


def found(project, rule, **revisions):
    report = project.judge(**(revisions or {"staged": True}))
    return {it.path: it for it in report.findings if it.rule == rule}


@pytest.mark.parametrize(
    "guard",
    ['presets = ["go", "approvaltests"]', 'presets = ["approvaltests"]\npaths = ["*.golden"]'],
)
def test_a_pending_glob_frees_nothing_that_something_else_guards(tmp_path, guard):
    project = start(tmp_path, guard, "pay.received.golden", "a.approved.txt")
    stage(project, {"pay.received.golden": "new\n"})
    assert project.rules() == ["unmarked-update"]
    project.git("rm", "--quiet", "--force", "pay.received.golden")
    assert project.refused() == ["pay.received.golden"]
    stage(project, {"new.received.golden": "1\n"})
    assert list(found(project, "pending-snapshot")) == ["new.received.golden"]


def test_a_presets_own_pending_file_can_be_removed(tmp_path):
    project = start(tmp_path, 'presets = ["insta"]', "snapshots/a.snap", "snapshots/a.snap.new")
    project.git("rm", "--quiet", "snapshots/a.snap.new")
    assert project.rules() == []


def test_a_preset_that_matches_nothing_is_a_warning(tmp_path):
    project = start(tmp_path, 'presets = ["go", "jest"]', "a.golden")
    (finding,) = project.judge(staged=True).findings
    assert (finding.rule, finding.severity) == ("guard-unmatched", "warning")
    assert "'jest'" in finding.message


def test_inline_alone_guards_something(tmp_path):
    with Repository.discover(start(tmp_path, "inline = true").path) as repo:
        assert guards_anything(staged_change(repo))


@pytest.mark.parametrize("mode", ["120000", "160000"])
@pytest.mark.parametrize(
    ("guard", "path", "guarded"),
    [
        ('presets = ["go"]', "pkg/testdata/golden", True),
        ('presets = ["go"]', "pkg/testdata", False),
        ('presets = ["go"]\nexclude = ["pkg/"]', "pkg/testdata/golden", False),
        ('presets = ["verify"]', "A.b.verified", True),
        ('paths = ["expected/"]', "deep/expected", True),
        ('paths = ["spec/out/*.json"]', "spec/out", True),
        ('paths = ["spec/out/*.json"]', "spec", True),
        ('paths = ["spec/out/*.json"]', "spec/other", False),
    ],
)
def test_a_guarded_folder_that_is_a_link_or_a_submodule(tmp_path, mode, guard, path, guarded):
    project = start(tmp_path, guard, "v1", "v2", *([] if guarded else ["spec/out/a.json"]))

    def point_at(name):
        oid = project.git("rev-parse", f"HEAD:{name}").strip()
        project.git("update-index", "--add", "--cacheinfo", f"{mode},{oid},{path}")

    point_at("v1")
    assert project.refused() == []
    project.git("commit", "--quiet", "--message", "add")
    point_at("v2")
    assert project.refused() == [path] * guarded


def test_added_names_must_be_fit_for_every_system(tmp_path):
    there = ["a.golden", "caf\xe9.golden", "Dir/a.golden", "file", "box.golden/in", "o:ld/a.golden"]
    project = start(tmp_path, 'paths = ["*.golden"]', *there, "wh?.golden")
    refused = ["A.golden", "cafe\u0301.golden", "dir/a.golden", "FILE/a.golden", "Box.golden"]
    refused += ["a:b.golden", "aux.golden", "Com1 .x.golden", "end./a.golden", "tab\t.golden"]
    refused += ["x.golden", "X.golden", os.fsdecode(b"\xff.golden")]
    fine = ["dir/b.golden", "o:ld/b.golden", "auxiliary.golden", "t[a=1, b]@x#01.golden", "u:n.txt"]
    stage(project, {name: f"{number}\n" for number, name in enumerate(refused + fine)})
    stage(project, {"wh?.golden": "edited\n"})
    findings = found(project, "baseline-name")
    assert set(findings) == set(refused)
    assert "collides with 'a.golden'" in findings["A.golden"].message
    assert "folder 'end.' ends with '.'" in findings["end./a.golden"].message


def test_changing_only_the_case_of_a_name_is_no_collision(project):
    project.git("mv", "a.golden", "A.golden")
    assert project.refused() == []


def test_a_merge_does_not_add_the_names_that_it_brings(project):
    project.branch("work")
    project.commit(files={"code.txt": "v2\n"})
    project.switch("main")
    project.commit(files={"a:b.golden": "1\n"})
    project.switch("work")
    project.git("merge", "--no-commit", "main")
    assert project.refused() == []


def test_a_file_past_the_size_limit_is_refused_when_it_is_added(project, monkeypatch):
    monkeypatch.setattr(objects, "SIZE_LIMIT", 2000)
    stage(project, {"big.golden": "x" * 2001, "fits.golden": "x" * 2000, "big.txt": "y" * 2001})
    assert project.refused() == list(found(project, "output-too-large")) == ["big.golden"]
    project.commit()
    project.git("mv", "big.golden", "moved.golden")
    assert project.refused() == []


@pytest.mark.parametrize("glob", ["*.golden", "*.json"])
def test_looking_for_a_globs_files_skips_the_markers(tmp_path, monkeypatch, glob):
    markers = [f".golden/.updates/{number}.json" for number in range(100)]
    project = start(tmp_path, f'paths = ["{glob}"]', *markers, "a.golden", "a.json")
    parsed, parse = [], Listing._parse
    monkeypatch.setattr(Listing, "_parse", lambda *args: parsed.append(args) or parse(*args))
    with Repository.discover(project.path) as repo:
        change = staged_change(repo)
        assert guards_anything(change) and not verify_markers(change, Options()).findings
    assert len(parsed) < 20


@pytest.mark.parametrize(
    ("name", "platforms"),
    [
        ("report_{}.golden", ["linux", "darwin", "windows"]),
        ("report_{}.golden", ["linux_amd64", "darwin_arm64", "windows"]),
        ("a.spec.ts-snapshots/home-chromium-{}.txt", ["linux", "darwin", "win32"]),
        ("A.Report.{}.verified.txt", ["Linux", "OSX", "Windows"]),
        ("A.Report.{}.Debug.verified.txt", ["DotNet", "Mono", "Net4_8"]),
        ("{}/report.golden", ["linux", "mac", "windows"]),
    ],
)
def test_siblings_that_hold_the_replaced_lines_are_named_once(tmp_path, name, platforms):
    first, second, third = paths = [name.format(it) for it in platforms]
    project = start(tmp_path, 'paths = ["*.golden", "*.txt"]', "a.golden", "a.txt")
    project.commit(files={path: f"{path}\r\ntotal 1\r\n" for path in paths})

    def behind():
        return [it.details["siblings"] for it in found(project, "sibling-unchanged").values()]

    stage(project, {first: "only here\r\ntotal 1\r\n"})
    assert behind() == []
    stage(project, {first: f"{first}\r\ntotal 2\r\n"})
    assert behind() == [[second, third]]
    stage(project, {second: f"{second}\r\ntotal 2\r\n"})
    assert behind() == [[third]]
    stage(project, {third: f"{third}\r\ntotal 2\r\n"})
    assert behind() == []


def test_an_images_sibling_is_behind_if_it_did_not_change(tmp_path):
    names = ["chromium-linux", "chromium-darwin", "webkit-darwin"]
    linux, darwin, _ = paths = [f"a.ts-snapshots/home-{name}.png" for name in names]
    project = start(tmp_path, 'presets = ["playwright"]')
    project.commit(files={path: b"\0" + path.encode() for path in paths})
    stage(project, {linux: b"\0new"})
    assert found(project, "sibling-unchanged")[linux].details["siblings"] == [darwin]


def test_a_siblings_entry_is_compared_with_the_same_entry(tmp_path):
    def jest(a, b):
        return f"exports[`a 1`] = `{a}`;\n\nexports[`b 1`] = `{b}`;\n"

    project = start(tmp_path, 'presets = ["jest"]')
    project.commit(files={"linux.js.snap": jest(1, 2), "darwin.js.snap": jest(2, 1)})
    project.commit(files={"win32.js.snap": jest(1, 3)})
    stage(project, {"linux.js.snap": jest(5, 2)})
    (notice,) = found(project, "sibling-unchanged").values()
    assert notice.details["siblings"] == ["win32.js.snap"]


def test_a_source_file_is_judged_if_either_side_has_inline_snapshots(tmp_path):
    test = 'test("a", () => { expect(f()).toMatchInlineSnapshot(`1`); });\n'
    project = start(tmp_path, "inline = true", "plain.js")
    project.commit(files={"a.test.js": test})
    stage(project, {"plain.js": "f();\n"})
    assert project.rules() == []
    stage(project, {"a.test.js": 'test("a", () => { f(); });\n'})
    assert project.refused() == ["a.test.js"]


def test_a_pending_glob_does_not_free_a_file_that_another_preset_guards(tmp_path):
    files = {"pay.received.golden": "1\n", "a.golden": "2\n", "a.approved.txt": "3\n"}
    project = started(tmp_path, files, '[guard]\npresets = ["go", "approvaltests"]\n')
    project.remove("pay.received.golden")
    assert hook_refuses(project) == ["pay.received.golden"]


@pytest.mark.parametrize("name", ["A.golden", "aux.golden", "what?.golden"])
def test_a_name_that_another_system_cannot_check_out_is_refused(project, name):
    project.write(name, "new\n")
    assert name in hook_refuses(project)
