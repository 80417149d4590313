"""The refusals of honest work that docs/markers.md lists, recognised from what was done."""

from tests.histories.model import Name

_SQUASHES = ("squash", "amend", "fixup", "land by squash")
_REPLAYS = (*_SQUASHES, "rebase", "merge", "cherry-pick", "land by rebase", "land by merge commit")


def recognise(history, refused):
    """The names of listed refusals that explain all these findings; empty if one is unexplained."""
    names = {_explanation(history, _family(finding)) for finding in refused}
    return "" if None in names else ", ".join(sorted(names))


def _family(finding):
    return Name(finding.path, (finding.entry or "").rpartition(" ")[0]).family


def _explanation(history, family):
    def any_of(*habits):
        return any(history.counts[habit] for habit in habits)

    if family in history.editor.renamed & history.editor.reused and any_of(*_REPLAYS):
        return "reused name"
    if "." in family and history.editor.reshaped[family] > 1 and any_of(*_REPLAYS):
        return "renumbered twice"
    if family in history.editor.renamed_twins and any_of(*_SQUASHES):
        return "ambiguous rename"
    if family in history.reverted and any_of(*_SQUASHES, "conflict"):
        return "amended revert"
    return None
