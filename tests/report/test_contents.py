"""The lines that open a summary."""

from golden_hooks.findings import Finding, Justification
from golden_hooks.report.digest.overview import contents


def accepted(reason):
    return Finding.of("accepted-difference", "in/a", "differs", justification=Justification(reason))


def test_one_entry_needs_no_list():
    assert contents([accepted("why")]) == []


def test_the_list_is_short_and_does_not_draw_the_eye_from_an_error():
    error = Finding.of("unmarked-update", "a.snap", "rewritten")
    lines = contents([error, *(accepted(f"reason {number}") for number in range(13))])
    assert (len(lines), lines[0], lines[-1]) == (12, "1 other error", "And 3 more of these")
