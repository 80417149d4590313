"""The refusals of honest work that docs/markers.md lists, recognised from what was done."""

from tests.histories import model

_REPLAYS = ("rebase", "merge", "cherry-pick", "fixup", "land by squash", "land by rebase")


def recognise(history, refused):
    """The name of the listed refusal that explains every one of these findings, or None."""
    if any(history.counts[habit] for habit in _REPLAYS):
        values = history.clone.values()
        repeating = {name.path for name, text in values.items() if model.repeats_lines(text)}
        if all(finding.path in repeating for finding in refused):
            return "an edit replayed among repeated lines"
    return None
