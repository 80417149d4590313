"""Known secrets stay out of reports, whichever part of a finding holds them."""

import pytest

from golden_hooks.cli.output import FORMATS
from golden_hooks.findings import About, Finding, JournalPart, Justification, Remarks, Remedy
from golden_hooks.report.digest.overview import digest, digested
from golden_hooks.report.formats import markdown
from golden_hooks.report.redaction import redacted
from golden_hooks.secrets.redaction import Redactor
from tests.report.support import rewrite, verdict_of

SECRET = "correct-horse-battery-77"


def test_a_known_secret_in_a_reason_is_redacted_in_every_format(repo):
    repo.commit(files={".golden/config.toml": '[guard]\npaths = ["*.golden"]\n', "a.golden": "1\n"})
    repo.write("a.golden", "2\n")
    repo.cli("approve", "a.golden", "--reason", f"rotated to {SECRET} today", code=0)
    commands = [("verify", name) for name in FORMATS] + [("diff", "text"), ("diff", "json")]
    for command, name in commands:
        shown = repo.cli(command, "--format", name, code=0, env={"DB_PASSWORD": SECRET}).stdout
        assert "horse" not in shown and "REDACTED" in shown, (command, name)


@pytest.mark.parametrize("rule", ["marked-update", "baseline-drift"])
def test_redaction_reaches_every_part_of_a_finding(rule):
    def finding(text):
        pairs = ((text, text),)
        return Finding.of(
            rule,
            "a.golden",
            text,
            hint=text,
            about=About(text, text, text),
            remedy=Remedy(text, text, text, text, (text, text)),
            justification=Justification(text, {text: [text, 1]}, pairs, (text,)),
            journal=JournalPart(text, text),
            remarks=Remarks(text, pairs, (text,)),
            details={"nested": {"list": [text]}},
        )

    result = redacted(verdict_of(finding(SECRET)), Redactor.of_values([SECRET]))
    assert result.findings == (finding("[REDACTED]"),)


def test_a_kept_digest_is_dropped_only_if_something_was_redacted():
    verdict = digested(verdict_of(rewrite("a.golden", "key 1\n", f"key {SECRET}\n")))
    assert digest(redacted(verdict, Redactor.of_values(["another-secret-77"]))) is verdict.digest
    assert SECRET in markdown.render(verdict)
    assert SECRET not in markdown.render(redacted(verdict, Redactor.of_values([SECRET])))
