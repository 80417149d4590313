from tests.ledger.builder import JOURNAL, github_token
from tests.ledger.driving import rewind
from tests.rewind.support import LINUX, failed, recovered

ERROR = "connection pool exhausted"


def test_the_view_is_read_only_and_says_what_is_proven(folder):
    assert rewind(folder, "context", "--json").json["suggestedActions"] == [
        "OBSERVE_FUTURE_FAILURES"
    ]
    journal = recovered(environment=LINUX | {"platform": "aix"})
    journal = failed(journal, 2, "bb22", output=f"{ERROR} again")
    long = f"{'x' * 990} {github_token()} {'y' * 3000}"
    journal = failed(journal, 3, "aa11", output=long, normalizedError=ERROR)
    journal.attempt(3, 1, "restart").run(3, 1, code=1).attempt(3, 2, "pray").write(folder)
    before = folder.state()
    result = rewind(folder, "context", "latest", "--json")
    view, evidence = result.json, result.json["observedEvidence"]
    assert folder.state() == before and github_token()[:9] not in result.stdout
    assert view["query"] == {"target": "latest", "resolvedIncidentId": "3"}
    assert len(evidence["failure"]["stderrSnippet"]) < 2200
    matches = evidence["historicalMatches"]
    assert [it["incidentId"] for it in (*matches["exact"], *matches["similar"])] == ["1", "2"]
    (fix,), (dead_end,) = (evidence["remedies"][key] for key in ("verified", "failedApproaches"))
    assert (fix["change"], fix["trustLevel"]) == ("the fix", "VERIFIED_IN_LEDGER")
    assert fix["currentApplicability"]["isStale"] and dead_end["change"] == "restart"
    assert not fix["verificationCommand"]["mayAutoExecute"] and view["safety"]["readOnly"]
    assert "RECURRING_FAILURE" in view["derivedAnalysis"]["patterns"]
    assert "pray" in view["derivedAnalysis"]["unprovenAssumptions"][0]
    assert view["recommendedAction"] == "REVIEW_HISTORICAL_EVIDENCE"
    assert rewind(folder, "context", "9", "--json", code=1).json["status"] == "error"

    folder.write(JOURNAL, folder.read(JOURNAL).replace("the fix", "a forgery"))
    view = rewind(folder, "context", "#3").json
    remedies = view["observedEvidence"]["remedies"]
    assert view["ledgerTrust"]["violations"][0]["type"] == "EVENT_HASH_MISMATCH"
    assert not remedies["hasVerifiedRemedy"]
    assert remedies["verified"][0]["status"] == "UNTRUSTED_EVIDENCE"
    assert view["suggestedActions"][0] == "AUDIT_LEDGER_INTEGRITY"
    assert "REVIEW_HISTORICAL_EVIDENCE" not in view["suggestedActions"]
