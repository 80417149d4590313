"""The refusals of honest work that docs/markers.md lists, recognised from what was done."""

from tests.histories.model import Name, members
from tests.histories.product import sides

_SQUASHES = ("squash", "amend", "fixup", "land by squash")
_REPLAYS = (*_SQUASHES, "rebase", "merge", "cherry-pick", "land by rebase", "land by merge commit")


def recognise(history, refused):
    """The names of listed refusals that explain all these findings; empty if one is unexplained."""
    names = set()
    for finding in refused:
        explanations = (_explanation(history, it) for it in _families(history, finding))
        names.add(next(filter(None, explanations), None))
    return "" if None in names else ", ".join(sorted(names))


def family_of(finding):
    return Name(finding.path, (finding.entry or "").rpartition(" ")[0]).family


def _families(history, finding):
    """A lost value may be shown under the name of a new one that took its place, or as a file."""
    yield family_of(finding)
    lost = sides(finding)[0].strip()
    for name, value in history.base_values().items():
        if name.path == finding.path and (value.strip() == lost or not finding.entry):
            yield name.family


def _explanation(history, family):
    def any_of(*habits):
        return any(history.counts[habit] for habit in habits)

    editor = history.editor
    if history.drafts and family in history.lower_additions:
        return "stacked draft"
    if family in editor.renamed & (editor.reused | editor.contested) and any_of(*_REPLAYS):
        return "contested name"
    shifts = editor.reshaped[family] + (family in editor.renamed)
    if "." in family and shifts > 1 and any_of(*_REPLAYS):
        return "renumbered twice"
    first = [*members(history.first_values, family).values()]
    shifted_twins = editor.reshaped[family] and len(set(first)) < len(first)
    if (family in editor.renamed_twins or shifted_twins) and any_of(*_SQUASHES):
        return "ambiguous rename"
    if family in editor.renamed & editor.deleted and any_of("cherry-pick"):
        return "picked removal"
    if family in history.reverted and any_of(*_SQUASHES, "conflict"):
        return "amended revert"
    return None
