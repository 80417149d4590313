"""The Markdown that says what this check is, and how to approve with nothing installed."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import islice

from golden_hooks.common.environment import PLACEHOLDER_REASON, ask_first
from golden_hooks.common.text import clipped, counted, shell_word
from golden_hooks.report.digest.entries import DigestEntry
from golden_hooks.report.digest.overview import fitting
from golden_hooks.report.digest.parts import location
from golden_hooks.report.editor import INSTRUCTION
from golden_hooks.report.formats.markdown_text import code, fenced, prose
from golden_hooks.report.offer import PURPOSE, SHORTEST_STEP, Offer, needs_introduction
from golden_hooks.report.verdict import Verdict

_ENTRY_LINKS = 30
_NAME_WIDTH = 120
_ELSEWHERE = (
    "This report has no room for the marker. The HTML page offers it as a download, and the "
    "job's log may end with links that hold it in parts.\n\n"
)


def introduction(verdict: Verdict) -> str:
    """Two lines for a reader who meets this check for the first time."""
    if not needs_introduction(verdict):
        return ""
    return f"{' '.join(PURPOSE)} To approve, see the end.\n\n"


def for_all(offer: Offer, room: int) -> str:
    """The way to approve all that is refused: a link, or else the marker to paste."""
    editor, opening = offer.editor, f"{ask_first()}**With nothing installed.**"
    finish = f"{INSTRUCTION} to the branch."
    if editor:
        finish = f"{editor.instruction} to the branch {code(editor.branch)}."
    if (link := offer.link(offer.ids)) and len(link) <= room:
        said = f"A link opens the editor with a marker filled in. {finish}"
        return f"{opening} {said}\n\n- [Approve {offer.subject}]({link})\n\n"
    opening += f" A link for {offer.subject} would be too long." if editor else ""
    if not 0 < len(offer.ids) * SHORTEST_STEP <= room:
        return f"{opening} {_ELSEWHERE}"
    path, text = offer.file_for(offer.ids)
    if len(text) > room:
        return f"{opening} {_ELSEWHERE}"
    empty = editor and editor.link(path, "")
    create = f"[create the file]({empty})" if empty else "create the file"
    return (
        f"{opening} To approve {offer.subject}, {create} {code(path)} and paste this marker into "
        f"it. {finish}\n\n<details><summary>The marker</summary>\n\n"
        f"{fenced(text.rstrip())}\n\n</details>\n\n"
    )


def for_entries(offer: Offer, entries: Sequence[DigestEntry], room: int) -> str:
    """A link for each entry, in the report's order, as far as they fit into `room` bytes."""
    choices = list(_choices(offer, entries))
    if not any(offer.link(ids) for _, ids in islice(choices, _ENTRY_LINKS)):
        return ""
    items = (_item(offer, entry, ids) for entry, ids in islice(choices, _ENTRY_LINKS))
    if not (kept := fitting(items, room, lambda item: len(item.encode()))):
        return ""
    if left_out := len(choices) - len(kept):
        kept.append(
            f"- The links of {counted(left_out, 'more entry', 'more entries')} did not fit.\n"
        )
    return f"Or approve one entry at a time:\n\n{''.join(kept)}\n"


def by_comment(offer: Offer | None) -> str:
    if not (offer and offer.comment_ids):
        return ""
    command = " ".join(["/golden approve", *offer.comment_ids, PLACEHOLDER_REASON])
    return (
        "**By comment,** if you have write access. Post this with your reason, or with only the "
        f"ids of some entries:\n\n{fenced(command)}\n\n"
    )


def installation(offer: Offer | None) -> str:
    """What introduces the commands, after the ways that need none."""
    if offer is None:
        return ""
    if offer.requirement is None:
        return "**With the tool,** which `pipx install` takes from its git URL:\n\n"
    return f"**With the tool,** after {code(f'pipx install {shell_word(offer.requirement)}')}:\n\n"


def _choices(
    offer: Offer, entries: Sequence[DigestEntry]
) -> Iterator[tuple[DigestEntry, list[str]]]:
    """Each entry with the changes that it alone shows, unless those are none or all."""
    steps = offer.form.steps
    for entry in entries:
        ids = [own for own in entry.change_ids if own in steps and own not in entry.shared]
        if 0 < len(ids) < len(steps):
            yield entry, ids


def _item(offer: Offer, entry: DigestEntry, ids: Sequence[str]) -> str:
    finding, total = entry.example, len(entry.change_ids)
    names = (location(finding), finding.entry)
    what = " ".join(code(clipped(name, _NAME_WIDTH)) for name in names if name)
    what = (
        prose(entry.headline)
        if entry.is_pattern
        else what + f" and {total - 1:,} more" * (total > 1)
    )
    if (link := offer.link(ids)) is None:
        return f"- {code(entry.id)} {what}: its link would be too long\n"
    rest = f", except {total - len(ids):,} with other edits" if len(ids) < total else ""
    return f"- [Approve {code(entry.id)}]({link}) {what}{rest}\n"
