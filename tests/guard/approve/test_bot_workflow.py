"""The workflows of docs/bots.md, under act and with the real Vitest. Only registries are absent."""

import os
import re

import pytest

from tests.guard.project import CONFIG
from tests.hosts.github.act import Act
from tests.hosts.github.support import Origin, propose, run_action
from tests.programs import installed, program
from tests.support import PROJECT, SCRIPTS, Folder

PAGE = (PROJECT / "docs/bots.md").read_text("utf-8")
WORKFLOW, FOR_DEPENDABOT = re.findall(r"(?s)```yaml\n(.*?)```", PAGE)
METADATA = """\
outputs:
  dependency-names: {value: lib}
  previous-version: {value: 1.0.0}
  new-version: {value: 1.1.0}
runs: {using: composite, steps: [{shell: bash, run: "true"}]}
"""
CHECKOUT = """\
inputs: {ref: {}, persist-credentials: {}}
runs:
  using: composite
  steps:
    - shell: bash
      run: git clone ORIGIN . && git checkout ${{ inputs.ref }}
"""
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


def install_stand_ins(tmp_path, monkeypatch, installed_library):
    program("node")
    tools = Folder(tmp_path / "tools")
    stand_ins = {
        "pipx": "true",
        "gh": "true",
        "npm": f"cp '{tools.write('lib.js', installed_library)}' lib.js",
        "npx": f"shift; exec '{installed('snapshots')}/node_modules/.bin/vitest' \"$@\" --globals",
    }
    for name, script in stand_ins.items():
        tools.write(name, f"#!/bin/sh\n{script}\n").chmod(0o755)
    monkeypatch.setenv("PATH", os.pathsep.join([str(tools.path), str(SCRIPTS), os.environ["PATH"]]))


def project_files(version):
    return {
        CONFIG: '[guard]\npresets = ["jest"]\n',
        ".gitignore": "node_modules\n",
        "lib.js": library(version, 2),
        "a.test.js": TEST,
        SNAP: SNAPSHOTS.replace("lib 1.0", f"lib {version}"),
    }


def bump(tmp_path, monkeypatch, total):
    """Run the bot where lib 1.1 gives this total. Returns its run and the origin."""
    act, origin = Act(tmp_path), Origin.create(tmp_path / "origin")
    install_stand_ins(tmp_path, monkeypatch, library("1.1", total))
    files = project_files("1.0") | {".github/workflows/bump.yml": WORKFLOW}
    checkout = origin.checkout(origin.commit("start", files))
    inputs = {"inputs": {"old": "1.0", "new": "1.1"}}
    return act.run(checkout, "workflow_dispatch", inputs), origin


def verdicts(report):
    """The rule of each snapshot's finding."""
    return {finding["entry"]: finding["rule"] for finding in report["findings"]}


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


def test_dependabots_pull_request_gets_its_snapshots_and_a_marker(tmp_path, monkeypatch):
    act, origin = Act(tmp_path), Origin.create(tmp_path / "origin")
    install_stand_ins(tmp_path, monkeypatch, library("1.1.0", 666))
    origin.commit("start", project_files("1.0.0") | {".github/workflows/bot.yml": FOR_DEPENDABOT})
    origin.run(program("actionlint"))
    propose(origin, {"package.json": '{"dependencies": {"lib": "1.1.0"}}\n'})
    stand_ins = {
        "dependabot/fetch-metadata@v3": METADATA,
        "actions/checkout@v7": CHECKOUT.replace("ORIGIN", origin.path.as_uri()),
    }
    for number, (name, text) in enumerate(stand_ins.items()):
        act.actions[name] = act.scratch.write(f"action{number}/action.yml", text).parent
    merge, payload = origin.open_pull_request("topic")
    payload["sender"] = payload["pull_request"]["user"] = {"login": "dependabot[bot]"}
    run = act.run(origin.checkout(merge), "pull_request", payload)
    assert run.code == 0, run.log
    report = origin.verify("--base", "main", "--head", "topic", code=1).json
    assert verdicts(report) == {"banner 1": "marked-update", "invoice 1": "unmarked-update"}
