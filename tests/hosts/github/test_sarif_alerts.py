import json

from golden_hooks.findings import Finding, Report
from golden_hooks.report.formats import sarif
from golden_hooks.report.verdict import Verdict


def test_code_scanning_can_follow_an_alert_whose_line_has_moved():
    def hashes(line):
        findings = tuple(Finding.of("unmarked-update", path, "changed", line=line) for path in "ab")
        (run,) = json.loads(sarif.render(Verdict(Report(findings))))["runs"]
        return [found["partialFingerprints"]["primaryLocationLineHash"] for found in run["results"]]

    assert hashes(1) == hashes(9)
    assert len(set(hashes(1))) == 2
