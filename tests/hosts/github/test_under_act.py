"""The whole Action under act. Only the first test pays for a real installation."""

import json
import sys

import pytest

from tests.hosts.github.act import Act
from tests.hosts.github.support import OUTPUT, TOKEN, propose, push, report
from tests.report.support import baseline

WORKFLOW = """\
on: [pull_request, push]
jobs:
  golden:
    runs-on: ubuntu-latest
    strategy:
      matrix:
        leg: [only]
    steps:
      - uses: actions/checkout@v7
      - run: echo "$PATH" > "{scratch}/path-before"
      - id: golden
        uses: example/golden-hooks@v1
        with:
          comment: true
          html: true
          python: {python}
      - if: ${{{{ !cancelled() }}}}
        env:
          OUTPUTS: ${{{{ toJSON(steps.golden.outputs) }}}}
        run: |
          echo "$PATH" > "{scratch}/path-after"
          echo "$OUTPUTS" > "{scratch}/outputs"
          cp "${{{{ steps.golden.outputs.html }}}}" "{scratch}/page.html"
"""


@pytest.fixture
def act(tmp_path):
    return Act(tmp_path)


def add_workflow(origin, act, python=None):
    text = WORKFLOW.format(scratch=act.scratch.path, python=python or act.python)
    return origin.commit("workflow", {".github/workflows/golden.yml": text})


def assert_refused_with_a_page(run, act):
    assert [error.place for error in run.annotations("error")] == [(OUTPUT, 4)], run.log
    outputs = json.loads(act.scratch.read("outputs"))
    assert (run.code, outputs["ok"], outputs["errors"]) == (1, "false", "1")
    (page,) = act.artifacts.path.iterdir()
    assert page.read_text("utf-8") == act.scratch.read("page.html")
    assert "<ins>X</ins>" in act.scratch.read("page.html")
    assert "│ X" in run.summary and f"https://github.example/artifacts/{page.name}" in run.summary


def test_on_a_pull_request_it_installs_itself_annotates_comments_and_fails_the_job(origin, act):
    origin.commit("spy", baseline("spy", "x\n", f"env > {act.scratch / 'seen'}; echo x"))
    add_workflow(origin, act, sys.executable)
    propose(origin, report(*"abcXefg"))
    merge, payload = origin.open_pull_request("topic")
    run = act.run(origin.checkout(merge), "pull_request", payload)
    assert_refused_with_a_page(run, act)
    (comment,) = run.comments
    assert "│ X" in comment["body"] and "github.example/artifacts/" in comment["body"]
    path, seen = act.scratch.read("path-before"), act.scratch.read("seen")
    assert path == act.scratch.read("path-after")
    assert f"\nPATH={path}" in f"\n{seen}" and TOKEN not in seen


def test_an_approved_push_passes_although_the_upload_fails(origin, act):
    before = add_workflow(origin, act)
    after = origin.approve("VAT rises", report(*"abcXefg"))
    act.artifacts.path.rmdir()
    run = act.run(origin.checkout(after), "push", push("main", before, after))
    assert run.code == 0, run.log
    assert "could not be uploaded" in run.annotations("warning")[0].message
    assert "VAT rises" in act.scratch.read("page.html")


def test_the_patch_is_uploaded_from_a_failed_job_and_applies_to_the_branch(origin, act):
    workflow = WORKFLOW.format(scratch=act.scratch.path, python=act.python)
    files = {".github/workflows/golden.yml": workflow.replace("comment: true", "patch: true")}
    origin.commit("workflow", files | baseline("total", "1\n"))
    propose(origin, {"total.txt": "2\n"})
    merge, payload = origin.open_pull_request("topic")
    run = act.run(origin.checkout(merge), "pull_request", payload)
    (patch,) = act.artifacts.path.glob("*.patch")
    assert run.code == 1 and patch.name in run.summary.replace("\\", ""), run.log
    origin.git("switch", "--quiet", "topic")
    origin.git("apply", "--index", patch)
    assert origin.read(".golden/total/output.txt") == "2\n"


def test_a_partial_clone_is_judged(origin, act):
    add_workflow(origin, act)
    propose(origin, report(*"abcXefg"))
    merge, payload = origin.open_pull_request("topic")
    checkout = origin.checkout(merge, ["--filter=blob:none"])
    assert_refused_with_a_page(act.run(checkout, "pull_request", payload), act)


def test_a_fork_gets_its_verdict_and_page_without_a_write_token(origin, act):
    add_workflow(origin, act)
    propose(origin, report(*"abcXefg"))
    merge, payload = origin.open_pull_request("topic")
    origin.git("branch", "--quiet", "-D", "topic")
    payload["pull_request"]["head"] |= {"ref": "main", "repo": {"fork": True}}
    run = act.run(origin.checkout(merge), "pull_request", payload)
    assert_refused_with_a_page(run, act)
    assert run.comments == []
    assert "a fork's pull request" in run.annotations("warning")[0].message
