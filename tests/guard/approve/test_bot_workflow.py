"""The workflow of docs/bots.md, under act and with the real Vitest. Only registries are absent."""

import os
import re

import pytest

from tests.guard.project import CONFIG
from tests.hosts.github.act import Act
from tests.hosts.github.support import Origin, run_action
from tests.report.support import installed, program
from tests.support import PROJECT, SCRIPTS, Folder

WORKFLOW = re.search(r"(?s)```yaml\n(.*?)```", (PROJECT / "docs/bots.md").read_text("utf-8"))[1]
SNAP = "__snapshots__/a.test.js.snap"
TEST = """\
import { total, version } from "./lib.js";
test("banner", () => expect(`made by lib ${version}`).toMatchSnapshot());
test("invoice", () => expect(`lib ${version}: total ${total}`).toMatchSnapshot());
"""
SNAPSHOTS = """\
// Vitest Snapshot v1, https://vitest.dev/guide/snapshot.html

exports[`banner 1`] = `"made by lib 1.0"`;

exports[`invoice 1`] = `"lib 1.0: total 2"`;
"""


def library(version, total):
    return f'export const version = "{version}", total = {total};\n'


def bump(tmp_path, monkeypatch, total):
    """Run the bot where lib 1.1 gives this total. Returns its run and the origin."""
    act, tools = Act(tmp_path), Folder(tmp_path / "tools")
    program("node")
    stand_ins = {
        "pipx": "true",
        "npm": f"cp '{tools.write('lib.js', library('1.1', total))}' lib.js",
        "npx": f"shift; exec '{installed('snapshots')}/node_modules/.bin/vitest' \"$@\" --globals",
    }
    for name, script in stand_ins.items():
        tools.write(name, f"#!/bin/sh\n{script}\n").chmod(0o755)
    monkeypatch.setenv("PATH", os.pathsep.join([str(tools.path), str(SCRIPTS), os.environ["PATH"]]))
    origin = Origin.create(tmp_path / "origin")
    files = {
        CONFIG: '[guard]\npresets = ["jest"]\n',
        ".github/workflows/bump.yml": WORKFLOW,
        ".gitignore": "node_modules\n",
        "lib.js": library("1.0", 2),
        "a.test.js": TEST,
        SNAP: SNAPSHOTS,
    }
    checkout = origin.checkout(origin.commit("start", files))
    inputs = {"inputs": {"old": "1.0", "new": "1.1"}}
    return act.run(checkout, "workflow_dispatch", inputs), origin


@pytest.mark.parametrize(("total", "refused"), [(2, []), (666, ["invoice 1"])])
def test_only_a_pure_bump_is_green(tmp_path, monkeypatch, total, refused):
    run, origin = bump(tmp_path, monkeypatch, total)
    assert run.code == len(refused), run.log
    assert [error.place for error in run.annotations("error")] == [(SNAP, 5)] * len(refused)
    assert all("total 666" in error.message for error in run.annotations("error"))
    assert re.findall(r"NOT APPROVED \S+ '(.*)'", run.log) == refused
    merge, payload = origin.open_pull_request("bump-lib-1.1")
    check = run_action(origin.checkout(merge), "pull_request", payload, code=len(refused))
    findings = check.report["findings"]
    assert [it["entry"] for it in findings if it["severity"] == "error"] == refused
    assert [it["bound"] for it in findings if "bound" in it] == [[["lib 1.0", "lib 1.1"]]] * (
        2 - len(refused)
    )
