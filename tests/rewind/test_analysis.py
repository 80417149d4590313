"""Search, staleness, contradictions and patterns."""

import pytest

from golden_hooks.rewind.experience import contradictions, experience, staleness
from golden_hooks.rewind.patterns import RULES, find_patterns
from golden_hooks.rewind.search import search
from tests.ledger.builder import Journal
from tests.ledger.driving import rewind
from tests.rewind.support import LINUX, failed, incidents, recovered

POOL = "FATAL: connection pool exhausted"


def test_search_scores_and_labels():
    journal = failed(recovered(output=POOL, fingerprint="83282360"), 2, "fa8a4f87", output=POOL)
    claimed = {"change": "x", "status": "VERIFIED", "isExternal": True}
    known = incidents(journal.add("recovery.proposed", 2, **claimed))

    def found(query):
        return [(it.incident.id, it.score, it.label) for it in search(known, query, 10)]

    assert found("8328") == [("1", 1, "EXACT MATCH: VERIFIED RECOVERY")]
    assert found("see FA8A4F87!") == [("2", 1, "EXACT MATCH: UNVERIFIED")]
    assert found("pool exhausted") == [
        ("2", 0.87, "SIMILAR: LIKELY PATTERN"),
        ("1", 0.84, "SIMILAR: VERIFIED RECOVERY"),
    ]
    assert [label for *_, label in found("the pool is too small")] == ["SIMILAR: NOT PROVEN"] * 2
    assert found("unrelated") == found("the") == found("poo") == []


@pytest.mark.parametrize(
    ("now", "level"),
    [
        ({}, "IDENTICAL"),
        ({"nodeVersion": "v20.12.0"}, "MINOR_CHANGE"),
        ({"pythonVersion": "3.11.9"}, "MINOR_CHANGE"),
        ({"nodeVersion": None, "nodeMajor": None, "pythonVersion": None}, "IDENTICAL"),
        ({"envKeys": ["DB_POOL"]}, "IDENTICAL"),
        ({"nodeVersion": "v22.0.0", "nodeMajor": 22}, "RELEVANT_CHANGE"),
        ({"pythonVersion": "3.13.0"}, "RELEVANT_CHANGE"),
        ({"platform": "darwin"}, "RELEVANT_CHANGE"),
        ({"arch": "arm64"}, "RELEVANT_CHANGE"),
        ({"envKeys": ["PORT", "OTHER"]}, "RELEVANT_CHANGE"),
    ],
)
def test_staleness(now, level):
    versions = {"nodeVersion": "v20.11.0", "pythonVersion": "3.11.2"}
    then = LINUX | versions | {"envKeys": ["DB_POOL", "OTHER", "PORT"]}
    (incident,) = incidents(recovered(change="Set DB_POOL and PORT", environment=then))
    found = staleness(incident, then | now)
    assert found["level"] == level
    assert found["isStale"] == bool(found["reasons"]) == (level == "RELEVANT_CHANGE")


def test_only_one_approach_with_both_outcomes_is_a_contradiction():
    def judged(change, **payload):
        journal = failed(recovered(), 2, **payload).attempt(2, 1, change).run(2, 1, code=1)
        return contradictions(incidents(journal))["classification"]

    assert judged("another fix") == "CONSISTENT"
    assert judged("The  Fix") == "CONTRADICTED"
    assert judged("the fix", environment=LINUX | {"nodeMajor": 22}) == "DIVERGENT_EVIDENCE"


def test_no_status_in_a_payload_makes_an_attempt_verified():
    journal = failed(Journal(), 1)
    for payload in (
        {"isFixed": True},
        {"status": "VERIFIED"},
        {"status": "VERIFIED", "isExternal": True},
        {"status": "FAILED"},
        {},
    ):
        journal = journal.add("recovery.proposed", 1, change=str(payload), **payload)
    (incident,) = incidents(journal.run(1, 5, code=False, result="PASSED"))
    standings = [attempt.standing for attempt in incident.attempts]
    assert standings == ["CLAIMED", "CLAIMED", "EXTERNAL", "FAILED_ELSEWHERE", "FAILED"]
    assert list(map(len, experience([incident]))) == [0, 1, 2]


def kinds(journal):
    ordered = sorted(incidents(journal), key=lambda incident: incident.family)
    return {pattern.kind for family in find_patterns(ordered) for pattern in family.patterns}


def on(*environments):
    journal = Journal()
    for number, environment in enumerate(environments, 1):
        journal = failed(journal, number, environment=LINUX | environment)
    return journal


def test_recurrence():
    assert kinds(on({})) == kinds(failed(on({}), 2, "other")) == set()
    assert kinds(Journal().failure(1).failure(2)) == set()
    assert kinds(on({}, {})) == {"RECURRING_FAILURE", "COMMAND_CORRELATED"}
    assert kinds(failed(on({}), 2, command="./npm")) == {"RECURRING_FAILURE"}
    back = failed(recovered(), 2, kind="regression.detected", regressionOf="1")
    assert "RECURRING_REGRESSION" in kinds(back)


def test_flakiness_needs_three_mixed_runs_under_the_same_conditions():
    def is_flaky(journal, code=0, change=None, **run):
        return "LIKELY_FLAKY" in kinds(journal.attempt(1, 1, change).run(1, 1, code, **run))

    assert is_flaky(on({}, {}))
    assert is_flaky(on({}, {}), command="npm 'test'")
    assert not is_flaky(on({}))
    assert not is_flaky(on({}, {}), change="a fix")
    assert not is_flaky(on({}, {}), code=1)
    assert not is_flaky(on({}, {"fingerprint": "e2"}))
    assert not is_flaky(on({}, {}), git={"headCommit": "c2"})
    assert not is_flaky(on({}, {}), git={"headCommit": None})
    assert not is_flaky(on({}, {}), command="npm run other")
    assert not is_flaky(on({}, {}), environmentFingerprint="e2")


@pytest.mark.parametrize(
    ("kind", "usual", "other"),
    [
        ("ENVIRONMENT_CORRELATED", {}, {"platform": "darwin"}),
        ("RUNTIME_CORRELATED", {}, {"nodeMajor": 22}),
        ("RUNTIME_CORRELATED", {"pythonVersion": "3.11.1"}, {"pythonVersion": "3.12.1"}),
    ],
)
def test_a_correlation_needs_observations_skew_and_exposure(kind, usual, other):
    def elsewhere(journal):
        return failed(journal, 9, "other", environment=LINUX | other)

    assert kind in kinds(on(usual, usual, usual, other))
    assert kind in kinds(elsewhere(on(usual, usual, usual)))
    assert kind not in kinds(on(usual, usual, usual))
    assert kind not in kinds(on(usual, usual, other))
    assert kind not in kinds(elsewhere(on(usual, usual)))


def test_repeated_approaches_and_the_command(folder):
    once = failed(recovered(), 2).attempt(2, 1, "restart").run(2, 1, code=1)
    twice = once.attempt(2, 2, "Restart").run(2, 2, code=1).attempt(2, 3, "the fix").run(2, 3, 0)
    repeated = {"REPEATED_FAILED_RECOVERY", "FREQUENTLY_VERIFIED_RECOVERY"}
    assert kinds(twice) - kinds(once) == repeated
    failed(failed(twice, 3, "bb22"), 4, "bb22").write(folder)
    assert rewind(folder, "patterns", "--json").json["count"] == 2
    (family,) = rewind(folder, "patterns", "--json", "-f", "AA").json["data"]
    assert all(pattern["evidence"]["incidentIds"] for pattern in family["patterns"])
    explained = rewind(folder, "patterns", "--explain", "-n", "1").stdout
    assert "failed 2 times: restart (#2)" in explained and "bb22" not in explained
    assert RULES["RECURRING_FAILURE"] in explained and "cause" not in explained
    assert rewind(folder, "patterns", "-f", "cc").stdout == "no pattern found\n"
