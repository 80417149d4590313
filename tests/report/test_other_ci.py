import json
from xml.etree import ElementTree

import pytest
import xmlschema

from golden_hooks.common.errors import GitError
from golden_hooks.findings import Finding
from golden_hooks.report.formats import gitlab, junit, sarif
from golden_hooks.report.formats import json as json_report
from golden_hooks.report.verdict import not_judged
from golden_hooks.rules import RULES
from tests.programs import installed, program
from tests.report.support import approved, rewrite, verdict_of

MIXED = verdict_of(
    rewrite("a b/\udce9.txt", "x\n{1}\n", "x\n[2](http://e.invalid)\x1b\n"),
    Finding("ledger-broken", "error", "j", "bad hash", 4),
    Finding("ledger-broken", "error", "j", "bad hash", 9),
    Finding("config-fault", "warning", "c", "unusable"),
    approved("v", "20\n", "21\n", "VAT rises"),
    checked={"skipped": 3},
    notes=("ran in the work tree",),
    passed=(".golden/fine",),
)
VERDICTS = (MIXED, verdict_of(), not_judged(GitError("no history")))


def test_sarif_follows_its_schema(folder):
    schema = installed("schemas/sarif.json")
    files = [folder.write(f"{n}.json", sarif.render(v)) for n, v in enumerate(VERDICTS)]
    check = program("check-jsonschema")
    folder.run(check, "--regex-variant", "python", "--schemafile", schema, *files)


def test_junit_follows_its_schema():
    schema = xmlschema.XMLSchema(installed("schemas/junit.xsd"))
    for verdict in VERDICTS:
        schema.validate(junit.render(verdict))


def test_sarif_has_what_code_scanning_asks_for():
    (run,) = json.loads(sarif.render(MIXED))["runs"]
    results = run["results"]
    assert [r["level"] for r in results] == ["error", "error", "error", "warning", "note"]
    assert {r["ruleId"] for r in results} == {rule["id"] for rule in run["tool"]["driver"]["rules"]}
    assert results[0]["locations"][0]["physicalLocation"] == {
        "artifactLocation": {"uri": "a%20b/%E9.txt"},
        "region": {"startLine": 2, "endLine": 2},
    }
    assert "-{{1}}\n  2 +\\[2\\](" in results[0]["message"]["text"]
    assert len({str(r["partialFingerprints"]) for r in results}) == 5


def test_junit_counts_failures_passes_and_skips_under_distinct_names():
    (suite,) = ElementTree.fromstring(junit.render(MIXED))
    assert [suite.get(key) for key in ("tests", "failures", "errors", "skipped")] == [*"7301"]
    assert len({(case.get("classname"), case.get("name")) for case in suite.iter("testcase")}) == 7
    assert "2   -{1}" in suite.find("testcase/failure").text


def test_code_quality_has_the_required_keys_and_distinct_fingerprints():
    items = json.loads(gitlab.render(MIXED))
    assert len({item.pop("fingerprint") for item in items}) == 5
    assert items[3] == {
        "description": "unusable",
        "check_name": "config-fault",
        "severity": "minor",
        "location": {"path": "c", "lines": {"begin": 1}},
    }


@pytest.mark.parametrize(
    ("module", "failure"),
    [(sarif, '"level": "error"'), (junit, 'errors="1"'), (gitlab, '"severity": "major"')],
)
def test_a_run_without_a_verdict_never_reads_as_clean(module, failure):
    written = module.render(not_judged(GitError("no history")))
    assert failure in written and "could not judge: no history" in written
    assert failure not in module.render(verdict_of())


def test_sarif_describes_a_rule_from_the_table():
    report = json.loads(sarif.render(verdict_of(Finding.of("marked-update", "a", "rewritten"))))
    (rule,) = report["runs"][0]["tool"]["driver"]["rules"]
    assert rule["fullDescription"]["text"] == RULES["marked-update"].summary
    assert rule["defaultConfiguration"] == {"level": "note"}


def test_json_stays_valid_when_evidence_holds_numbers_that_json_lacks():
    evidence = json.loads('{"ratio": NaN, "range": [-Infinity, 1e999], "cases": 1.5}')
    shown = json_report.render(verdict_of(approved("a", "1\n", "2\n", "VAT", evidence=evidence)))
    (finding,) = json.loads(shown, parse_constant=pytest.fail)["findings"]
    assert finding["evidence"] == {"ratio": "NaN", "range": ["-Infinity", "Infinity"], "cases": 1.5}
