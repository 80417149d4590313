"""`approve --evidence`."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from golden_hooks.common.errors import UsageError
from golden_hooks.compare.approval_evidence import parse_evidence
from tests.compare.project import USUAL, script

APPROVE = ("approve", "--all", "--reason", "port", "--evidence", "report.json")
SIDE = {"commit": "ab" * 20, "uncommitted": {"p": ["100644", "c"]}, "digest": "d", "command": "x"}
RECORD = {"corpus": {"digest": "e"}, "references": [SIDE], "candidate": SIDE, "complete": True}
REPORT = {"version": 1, "ok": True, "verdict": "passed", "comparison": RECORD, "cases": [{}]}


def guarded(project):
    project.write(".golden/config.toml", '[guard]\npaths = ["expected/*"]\n')
    project.write("expected/one", "old\n")
    return project.versions(script(), script(), ("a", "b"))


def report(project, *flags, code=0):
    project.cli("compare", *USUAL, *flags, "--format=json", "--output=report.json", code=code)
    return json.loads(project.read("report.json"))


def test_a_passed_comparison_reaches_the_marker_and_the_review(project):
    commit = guarded(project)
    digest = report(project)["comparison"]["corpus"]["digest"]
    project.write("expected/one", "new\n")
    project.cli(*APPROVE)
    (marked,) = project.verify().findings("marked-update")
    assert (marked["evidence"]["corpus"], marked["evidence"]["reference"]) == (digest, commit)
    assert marked["evidence"]["candidate"].startswith("uncommitted ")
    assert f"rests on reference evidence (corpus {digest[:12]}" in project.cli("verify").stdout

    project.remove(".golden/.updates")
    project.commit()
    project.cli(*APPROVE, "--base", commit)
    assert project.verify().json["ok"]


def test_log_names_the_evidence_of_an_update(project):
    commit = guarded(project)
    digest = report(project)["comparison"]["corpus"]["digest"]
    project.write("expected/one", "new\n")
    project.cli(*APPROVE)
    project.commit()
    shown = project.cli("log", "expected/one").stdout
    assert f"    basis: rests on reference evidence (corpus {digest[:12]}" in shown
    changes = json.loads(project.cli("log", "expected/one", "--format=json").stdout)["changes"]
    assert changes[0]["approvals"][0]["evidence"]["reference"] == commit


def test_a_report_that_does_not_vouch_for_this_code_is_refused(project):
    guarded(project)
    project.write("expected/one", "new\n")
    report(project, "--shard", "1/2")
    assert "only a part" in project.refuses(*APPROVE)
    report(project, "--case", "corpus/a")
    assert "only a part" in project.refuses(*APPROVE)
    passed = report(project)
    project.write("prog.sh", "echo broken")
    assert "other code than the work tree: see prog.sh" in project.refuses(*APPROVE)
    report(project, code=1)
    assert "its verdict is failed" in project.refuses(*APPROVE)
    project.git("checkout", "prog.sh")
    report(project)
    assert "with itself" in project.refuses(*APPROVE)
    passed["comparison"]["candidate"]["commit"] = "0" * 40
    project.write("report.json", json.dumps(passed))
    assert "not a commit of this repository" in project.refuses(*APPROVE)
    project.write("report.json", project.verify(code=1).stdout)
    assert "not the JSON report" in project.refuses(*APPROVE)


def test_a_report_reads_the_same_as_editors_save_it():
    text = json.dumps(REPORT, indent=1).replace("\n", "\r\n")
    for encoding in ("utf-8", "utf-8-sig", "utf-16"):
        assert parse_evidence(text.encode(encoding), "report").corpus == "e"


@given(st.data())
def test_a_damaged_report_is_refused_or_still_a_whole_pass(data):
    damaged = place = json.loads(json.dumps(REPORT))
    while True:
        key = data.draw(st.sampled_from(list(place) if isinstance(place, dict) else [0]))
        if not (place[key] and isinstance(place[key], dict | list) and data.draw(st.booleans())):
            break
        place = place[key]
    place[key] = data.draw(st.sampled_from([None, False, 0, 2, "", "x\0", [], [[]], {}, {"p": 1}]))
    text = json.dumps(damaged).encode()
    try:
        parse_evidence(data.draw(st.sampled_from([text, text[:-9], b"[" * 100_000])), "report")
    except UsageError:
        return
    assert damaged["verdict"] == "passed" and damaged["comparison"]["complete"] is True


def test_a_comparison_that_never_ran_the_baseline_is_no_evidence(project):
    project.write("price.sh", "echo total 119")
    project.write("prog.sh", script())
    project.cli("freeze", "price", "--cmd", "sh price.sh")
    project.cli("freeze", "source", "--file", "price.sh")
    project.cli("freeze", "other-input", "--cmd", "sh prog.sh price.sh")
    project.versions(script(), script())
    project.write("price.sh", "echo total 150")
    project.cli("check", "--update")
    report(project)
    for name, cause in (
        ("price", "no case ran `sh price.sh`"),
        ("other-input", "no case ran `sh prog.sh price.sh`"),
        ("source", "no change in price.sh was run"),
    ):
        assert cause in project.refuses("approve", name, *APPROVE[2:])


def test_a_comparison_that_ran_the_baseline_is_evidence_and_says_what_it_accepted(project):
    project.write("corpus/a", "a\n")
    project.write("prog.sh", script(a="echo 119"))
    project.cli("freeze", "price", "--cmd", "sh  ./prog.sh 'corpus/a'")
    project.cli("freeze", "source", "--file", "prog.sh")
    project.cli("freeze", "family", "--each", "corpus/*", "--cmd", "sh prog.sh {input}")
    project.write(".golden/config.toml", '[guard]\npaths = ["expected/*"]\n')
    project.commit("snapshots", {"expected/a": "a\n119\n", "expected/z": "old\n"})
    project.write("prog.sh", script(a="echo 121"))
    project.write("expected/a", "a\n121\n")
    project.write("expected/z", "new\n")
    project.cli("check", "--update")
    report(project, "--accept", "--reason", "VAT rises")
    project.cli(*APPROVE)
    evidence = project.verify().findings("marked-update")[0]["evidence"]
    assert (evidence["accepted_differences"], evidence["untied"]) == (1, ["expected/z"])
    assert project.cli("verify").stdout.count("nothing shows that the comparison exercised") == 1


def priced(project):
    """A baseline and a snapshot of one case, on main."""
    project.write(".golden/config.toml", '[guard]\npaths = ["expected/*"]\n')
    project.write("corpus/a", "a\n")
    project.write("prog.sh", script(a="echo 1.19", b="echo 2.38"))
    project.cli("freeze", "price", "--cmd", "sh prog.sh corpus/a")
    project.commit("start", {"expected/a": "a\n1.19\n"})
    project.git("switch", "-qc", "topic")


def recorded(project, name, *flags):
    project.cli("approve", name, *APPROVE[2:], *flags)
    (marker,) = (project / ".golden/.updates").iterdir()
    evidence = json.loads(marker.read_text())["evidence"]
    marker.unlink()
    return evidence


@pytest.mark.parametrize("committed", [False, True])
def test_a_reference_from_after_the_change_is_no_evidence(project, committed):
    priced(project)
    project.commit("price", {"prog.sh": script(a="echo 1.50")})
    project.cli("check", "--update")
    project.write("expected/a", "a\n1.50\n")
    if committed:
        project.commit()
    project.write("prog.sh", script(a="echo 1.50") + "# tidied\n")
    report(project)
    if committed:
        project.git("commit", "-qm", "tidy", "prog.sh")
    base = ("--base", "main") * committed
    assert "already prints the new output" in project.refuses(
        "approve", "price", *APPROVE[2:], *base
    )
    assert recorded(project, "expected/a", *base)["untied"] == ["expected/a"]


def test_a_reference_may_print_the_new_output_for_a_new_input_or_as_it_always_did(project):
    priced(project)
    project.write("corpus/a", "b\n")
    project.cli("check", "--update")
    report(project)
    assert "untied" not in recorded(project, "price")

    project.git("reset", "-q", "--hard")
    project.write("prog.sh", script(a="echo 9.99"))
    project.cli("check", "--update")
    project.git("commit", "-qam", "a regression is pinned")
    project.write("prog.sh", script(a="echo 1.19"))
    project.cli("check", "--update")
    flags = ("--reference", "main", *USUAL[2:], "--format=json", "--output=report.json")
    project.cli("compare", *flags)
    assert "untied" not in recorded(project, "price")


def test_the_review_gives_the_tolerance_under_which_the_sides_agreed(project):
    priced(project)
    project.write("prog.sh", script(a="echo 1.50"))
    project.cli("check", "--update")
    report(project, "--atol", "100")
    project.cli(*APPROVE)
    assert "atol 100" in project.cli("verify").stdout


def test_the_output_of_another_case_does_not_vouch_for_a_baseline(project):
    priced(project)
    project.write("corpus/b", "b\n")
    project.write("prog.sh", '[ "$RATE" ] && set corpus/b\n' + project.read("prog.sh"))
    project.cli("check", "--update", env={"RATE": "1"})
    report(project)
    assert ".golden/price/output.txt" in recorded(project, "price")["untied"]
