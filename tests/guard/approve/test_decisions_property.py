"""Whatever is accepted or rejected on a report, exactly that is approved or restored."""

import json
import os
import random
import re

import pytest

from tests.guard.project import CONFIG, Project, jest
from tests.histories.product import run

SEEDS = range(int(os.environ.get("GOLDEN_HOOKS_SEEDS", "15")))
GUARD = '[guard]\npaths = ["*.golden"]\n'
STORED = "__snapshots__/{}.test.js.snap"
INLINE = "inline.test.js"
DEBUG = "console.log('debug');\n"
NAMES = ("ant", "bee", "cat", "dog")


def original():
    """The value of each expectation, by its file and its test."""
    names = [(STORED.format(file), name) for file in "ab" for name in NAMES]
    names += [*((INLINE, name) for name in NAMES), *((f"{name}.golden", "") for name in NAMES)]
    return {
        key: f"page {number} of {key[1]}\nTax 20\nlanguage en\ntotal {number * 7}\n"
        for number, key in enumerate(names)
    }


def edited(values, chance):
    """Two recurring edits, edits of single values, removals, and a new snapshot."""
    result = {}
    for key, value in values.items():
        for old, new, share in (
            ("Tax", "VAT", 0.6),
            ("language en", "language de", 0.4),
            ("total", f"sum{chance.choice('xyz')}", 0.3),
        ):
            value = value.replace(old, new) if chance.random() < share else value
        if chance.random() > 0.1:
            result[key] = value
    return result | {(STORED.format("c"), "new"): "something else entirely\n"}


def write(project, values, extra=""):
    for path in {path for path, _ in (*original(), *values)}:
        own = {name: values[file, name] for file, name in sorted(values) if file == path}
        if path == INLINE:
            calls = ((n, f"`\n{own[n]}`" if n in own else "") for n in NAMES)
            test = "test('{0}', () => {{\n  expect({0}).toMatchInlineSnapshot({1});\n}});\n"
            project.write(path, "".join(test.format(*call) for call in calls) + extra)
        elif path.endswith(".snap"):
            project.write(path, jest(*((f"{name} 1", value) for name, value in own.items())))
        elif own:
            project.write(path, own[""])
        else:
            (project / path).unlink(missing_ok=True)


def report(project, *flags):
    return json.loads(run(project, "verify", "--format", "json", *flags)[1])


def key_of(finding):
    return finding["path"], finding.get("entry", "").removesuffix(" 1")


def refused(project, *flags):
    findings = report(project, *flags)["findings"]
    return {key_of(finding) for finding in findings if finding["severity"] == "error"}


def files(project):
    return {
        path: project.read(path) if (project / path).exists() else None
        for path in {path for path, _ in original()} | {STORED.format("c")}
    }


@pytest.mark.parametrize("seed", SEEDS)
def test_verify_then_refuses_exactly_what_was_not_decided(tmp_path, seed):
    chance, state = random.Random(seed), ("on disk", "staged", "committed")[seed % 3]
    project, before = Project.create(tmp_path / "project"), original()
    write(project, before)
    project.commit("start", {CONFIG: GUARD})
    project.branch("work")
    write(project, after := edited(before, chance), DEBUG)
    flags = {"on disk": (), "staged": ("--staged",), "committed": ("--base", "main")}[state]
    if state != "on disk":
        project.git("add", "--all")
    if state == "committed":
        project.commit("update")

    shown = report(project, *flags)
    entries = {
        entry["id"]: {key_of(shown["findings"][part["finding"]]) for part in entry["parts"]}
        for entry in shown["entries"]
        if shown["findings"][entry["parts"][0]["finding"]]["severity"] == "error"
    }
    changed = {key for key in before if before[key] != after.get(key)}
    assert set().union(*entries.values()) == changed
    medium = chance.choice(("github", "markdown", "text", "html"))
    printed = run(project, "verify", "--format", medium, *flags[: 2 * (state != "staged")])[1]
    assert entries.keys() <= set(re.findall("[0-9a-f]{10}", printed))

    weights = (6, seed % 2, 2)
    answers = {key: chance.choices(("yes", "no", None), weights)[0] for key in entries}
    accepted, rejected = ([key for key in entries if answers[key] == a] for a in ("yes", "no"))
    restored = {key for entry in rejected for key in entries[entry]}
    approved = changed.difference(*(entries[key] for key in entries if key not in accepted))
    restoring = ["--restore", *rejected] if rejected else []
    code, said = run(project, "approve", *accepted, *restoring, "--reason", "intended")
    assert code == (0 if accepted and (approved or restored) else 2), said
    if code:
        approved = restored = set()

    if state == "on disk":
        # Only what was approved is staged, so the commit would pass.
        staged = report(project, "--staged")
        assert staged["ok"], said
        marked = (one for one in staged["findings"] if one["rule"] == "marked-update")
        emptied = {key for key in approved if key[0] == INLINE and key not in after}
        assert approved - emptied - set(map(key_of, marked)) <= {
            k for k in approved if k[0] in said
        }
        assert DEBUG not in project.git("show", f":{INLINE}") + "\n"
    if state == "committed":
        assert report(project, "--staged")["ok"], said
        project.commit("decide")
    assert refused(project, *flags) == changed - approved - restored, said

    expected = Project(tmp_path / "expected")
    write(expected, after | {key: before[key] for key in restored}, DEBUG)
    assert files(project) == files(expected)
