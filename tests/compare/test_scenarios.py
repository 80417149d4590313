"""Derived inputs, and cases that run twice."""

import json

from hypothesis import given
from hypothesis import strategies as st

from golden_hooks.compare.corpus import mutants
from tests.compare.project import classes, finding

DOCUMENT = b'{"size": 12, "inner": {"name": "x"}}\n'


def test_mutants_are_of_four_kinds_and_follow_the_seed():
    derived = dict(mutants("a.json", DOCUMENT, 4, 1))
    assert derived["empty-1"] == b""
    assert DOCUMENT.startswith(derived["truncated-2"])
    assert json.loads(derived["boundary-3"])["size"] != 12
    assert "golden_unknown" in str(json.loads(derived["unknown-field-4"]))
    assert derived == dict(mutants("a.json", DOCUMENT, 4, 1))
    assert derived != dict(mutants("a.json", DOCUMENT, 4, 2))


@given(st.binary(max_size=40) | st.text('{}"<>a1=:, \n', max_size=20).map(str.encode))
def test_any_input_yields_distinct_mutants(data):
    derived = [mutant for _, mutant in mutants("name", data, 6, 0)]
    assert 0 < len(derived) <= 6
    assert len({data, *derived}) == len(derived) + 1


def test_a_lost_rejection_shows_only_on_derived_inputs(project):
    project.versions('grep -q unknown "$1" && exit 1; cat "$1"', 'cat "$1"', ("size=1",))
    project.compare(code=0)
    result = project.compare("--mutate", "4", "--seed", "7", code=1)
    (lost,) = result.findings()
    assert len(classes(result)) == 5 and lost["case"] == "corpus/size=1#unknown-field-4"
    alone = project.run("sh", "-c", f"{lost['replay']} --format json", code=1)
    assert alone.findings()[0]["sha256"] == lost["sha256"]


def test_duplicate_finds_a_lost_idempotence(project):
    project.versions("echo row > table", "echo row >> table")
    result = project.compare("--scenario", "duplicate", code=1)
    assert classes(result) == {"a": "same", "a#duplicate": "mismatch"}
    assert "+row" in finding(result, "a#duplicate")["diff"]


def test_concurrent_finds_a_lost_lock(project):
    locked = "if mkdir lock 2> /dev/null; then echo won; else echo lost; fi"
    # The two meet between the test and the act, unless the run is alone for long.
    meet = ': > "$TMPDIR/$$"; '
    meet += 'for i in $(seq 50); do [ $(ls "$TMPDIR" | wc -l) = 2 ] && break; sleep .01; done'
    racy = f"if [ -d lock ]; then echo lost; else {meet}; mkdir -p lock; echo won; fi"
    project.versions(locked, locked)
    project.compare("--scenario", "concurrent", code=0)
    project.write("prog.sh", racy)
    result = project.compare("--scenario", "concurrent", "--inherit-env", code=1)
    assert classes(result) == {"a": "same", "a#concurrent": "mismatch"}


def test_restart_finds_a_lost_recovery(project):
    # Only the run that is to be killed has no reader for its output, and only that one waits.
    work = "echo half >> part; [ -p /dev/stdout ] || sleep 60; mv part result"
    project.versions(f"rm -f part; {work}", work)
    result = project.compare("--scenario", "restart,duplicate", code=1)
    assert classes(result) == {"a": "same", "a#duplicate": "same", "a#restart": "mismatch"}
    assert any("killed in 1 of 1 case" in note for note in result.json["notes"])


def test_timeout_finds_a_lost_cleanup(project):
    work = "echo half > part; [ -p /dev/stdout ] || { sleep 60 & wait; }; mv part result"
    tidy = f"trap 'sleep .1; rm part; exit 1' TERM; {work}"
    project.versions(tidy, tidy)
    project.compare("--scenario", "timeout", code=0)
    project.write("prog.sh", work)
    result = project.compare("--scenario", "timeout,restart", "--inherit-env", code=1)
    assert classes(result) == {"a": "same", "a#restart": "same", "a#timeout": "mismatch"}
    assert "interrupted files" in finding(result, "a#timeout")["message"]
