"""What leaves the runner by a road on which it masks nothing."""

from pathlib import Path

from golden_hooks.diff.delta import Delta
from golden_hooks.findings import Finding, Report
from golden_hooks.github.publishing import redacted
from golden_hooks.report.verdict import Verdict
from golden_hooks.secrets.redaction import Redactor
from tests.github.support import propose, report, run_action
from tests.report.support import baseline

# Only the runner knows that NICKNAME is a secret.
SECRETS = {"DB_PASSWORD": "Tr0ub4dor-and-3", "NICKNAME": "plain-looking"}


def test_fresh_output_stays_out_of_the_comment_and_known_secrets_out_of_files(origin, api):
    say = "echo $DB_PASSWORD $NICKNAME"
    files = baseline("drifts", "old\n", say) | baseline("fails", "", f"{say} >&2; exit 3")
    files |= baseline("absent", "", f"{say} >&2; exit 127")
    files |= baseline("refused", "x\n", "echo x", invariants=[f"{say}; false"])
    propose(origin, files | report(*"abcXefg"))
    merge, payload = origin.open_pull_request("topic")
    env = SECRETS | {"GITHUB_API_URL": api.base, "GITHUB_RUN_ID": "5"}
    env["GITHUB_SERVER_URL"] = "https://github.example"
    run = run_action(
        origin.checkout(merge), "pull_request", payload, code=1, env=env, comment="true"
    )

    assert run.summary.count(SECRETS["NICKNAME"]) >= 4
    (comment,) = (found["body"] for found in api.comments)
    assert not any(secret in comment for secret in SECRETS.values())
    assert all(name in comment for name in ("drifts", "fails", "absent", "refused", "from 0 to 3"))
    assert "│ X" in comment and "(<https://github.example/o/r/actions/runs/5>)" in comment
    text = Path(run.outputs["report"]).read_text()
    assert SECRETS["DB_PASSWORD"] not in text and text.count("[REDACTED] plain-looking") >= 4


def test_redaction_hides_no_rewrite_without_saying_so():
    delta = Delta(b"password: swordfish\n", b"password: Tr0ub4dor\n")
    rules = ("unmarked-update", "baseline-drift")
    findings = tuple(Finding.of(rule, f"{rule}.txt", "differs", delta=delta) for rule in rules)
    result = redacted(Verdict(Report(findings)), Redactor.of_values()).report
    assert [finding.delta for finding in result.findings] == [delta, None]
    assert result.notes[0].startswith("in baseline-drift.txt, a difference lies in redacted text")
