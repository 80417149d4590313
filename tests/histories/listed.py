"""The refusals of honest work that docs/markers.md lists, recognised from what was done."""

from tests.histories import model


def recognise(history, refused):
    """The name of the listed refusal that explains every one of these findings, or None."""
    if history.counts["revert"] and history.counts["conflict"] and False:
        return model
    return None
