"""What `gate` and `compare` learnt, as the reviewer of a pull request sees it."""

import re

import pytest

from tests.gate.project import CONFIG, table
from tests.hosts.github.act import Act
from tests.hosts.github.support import run_action
from tests.support import PROJECT, SCRIPTS, Folder

WORKFLOW = """\
on: pull_request
jobs:
  golden:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v7
      - uses: example/golden-hooks@v1
        with:
          python: {python}
"""
UPLOAD_FOLDER = """\
name: upload
description: Copies a folder. As the real one does, it skips hidden files unless told otherwise.
inputs:
  name: {{description: ""}}
  path: {{description: ""}}
  include-hidden-files: {{description: ""}}
runs:
  using: composite
  steps:
    - shell: bash
      run: |
        ${{{{ inputs.include-hidden-files }}}}
        cp -r "${{{{ inputs.path }}}}" "{artifacts}/kept"
"""
PRICE = 'read -r net < "$1"\necho "net $net"\necho "total $((net * {} / 100))"\n'
LABEL = 'read -r net < "$1"\n[ "$net" -ge {} ] && echo "ships free" || echo "ships for 5"\n'
ORDERS = {f"orders/{name}": f"{net}\n" for name, net in (("cup", 10), ("pot", 40), ("set", 100))}
COMPARE = ("compare", "--reference=main", "--corpus=orders", "--cmd=sh label.sh {input}")


@pytest.fixture
def act(tmp_path):
    return Act(tmp_path)


def test_one_summary_shows_two_stories_an_accepted_difference_and_a_family(origin, act):
    files = {
        CONFIG: table(screen=False, checks=["sh price.sh orders/set | grep -x 'total 121'"]),
        ".github/workflows/golden.yml": WORKFLOW.format(python=act.python),
        "price.sh": PRICE.format(119),
        "label.sh": LABEL.format(50),
    }
    origin.commit("shop", files | ORDERS)
    origin.cli("freeze", "prices", "--each", "orders/*", "--cmd", "sh price.sh {input}")
    origin.commit("pin the prices")
    origin.git("switch", "--quiet", "--create", "topic")
    origin.write("label.sh", LABEL.format(30))
    origin.cli(*COMPARE, "--accept", "--reason", "Shipping is free from 30")
    origin.cli("gate", "shipping", "--claim", "The cart shows free shipping", code=1)
    origin.write("price.sh", PRICE.format(121))
    origin.cli("check", "prices", "--update", "--reason", "VAT rises to 21%")
    origin.cli("gate", "vat", "--claim", "Totals include 21% VAT")
    origin.commit("VAT and shipping")
    merge, payload = origin.open_pull_request("topic")

    run = act.run(origin.checkout(merge), "pull_request", payload)

    assert run.code == 0, run.log
    # act logs the summary of a composite action's step again for the action as a whole.
    (summary,) = {record["content"] for record in run.records if record.get("content")}
    act.scratch.write("summary.md", summary)
    assert summary.split("\n\n")[2].splitlines() == [
        "- Story shipping: refused",
        "- Story vat: passed",
        "- 1 difference accepted: Shipping is free from 30",
        "- Family prices: 3 baselines updated: VAT rises to 21%",
    ]
    for fact in (
        "The cart shows free shipping",
        "commands red",
        "on this very tree",
        "Accepted difference on `orders/pot`",
        "Shipping is free from 30",
        "│ ships free",
        "VAT rises to 21%",
        "prices--pot",
        "prices--set",
    ):
        assert fact in summary
    assert len(summary.split()) < 300, "more than a reviewer reads in a minute"


@pytest.mark.parametrize("flags", [["--depth=1"], ["--filter=blob:none"]])
def test_a_pass_for_the_branch_is_stale_for_its_merge_with_a_newer_main(origin, flags):
    config = table(screen=False, checks=["true"])
    origin.commit("shop", {CONFIG: config, "label.sh": LABEL.format(50), **ORDERS})
    origin.git("switch", "--quiet", "--create", "topic")
    origin.write("label.sh", LABEL.format(30))
    origin.cli(*COMPARE, "--case=orders/pot", "--inherit-env", "--accept", "--reason", "Free")
    origin.cli("gate", "shipping")
    head = origin.commit("shipping")
    origin.git("switch", "--quiet", "main")
    origin.commit("meanwhile", {"other.txt": "new\n"})
    merge, payload = origin.open_pull_request("topic")
    run = run_action(origin.checkout(merge, flags), "pull_request", payload)
    assert run.rules == ["accepted-difference", "story-passed"]
    assert "passed, but stale" in run.summary
    assert f"commit {head[:12]}, which differs in 1 file: `other.txt`" in run.summary


@pytest.mark.parametrize(("vat", "code", "outcome"), [("21", 0, "passed"), ("20", 1, "refused")])
def test_the_manuals_workflow_runs_the_gate_and_keeps_its_evidence(origin, act, vat, code, outcome):
    (workflow,) = re.findall(r"```yaml\n(.*?)```", (PROJECT / "docs/gate.md").read_text(), re.S)
    workflow = re.sub("pipx install .*", f'echo "{SCRIPTS}" >> "$GITHUB_PATH"', workflow)
    upload = Folder(act.scratch / "upload")
    upload.write("action.yml", UPLOAD_FOLDER.format(artifacts=act.artifacts.path))
    act.actions["actions/upload-artifact@v7"] = upload.path
    config = table(screen=False, checks=["grep -q 21 vat"])
    origin.commit("gate", {".github/workflows/gate.yml": workflow, CONFIG: config, "vat": "19\n"})
    origin.git("switch", "--quiet", "--create", "topic")
    origin.commit("VAT", {"vat": f"{vat}\n"})
    merge, payload = origin.open_pull_request("topic")

    run = act.run(origin.checkout(merge, flags=()), "pull_request", payload)

    assert run.code == code, run.log
    assert f"`checkout` {outcome}" in run.summary and "1 file changed: vat" in run.summary
    (page,) = act.artifacts.path.glob("kept/checkout/*/index.html")
    assert "grep -q 21 vat" in page.read_text("utf-8")
