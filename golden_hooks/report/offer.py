"""The offer to approve a branch's refusals with nothing installed: a marker, and a link to it."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Sequence
from typing import NamedTuple

from golden_hooks.common import layout
from golden_hooks.common.environment import PLACEHOLDER_REASON, ask_first
from golden_hooks.common.errors import GoldenHooksError
from golden_hooks.common.text import counted
from golden_hooks.findings import Finding, Report
from golden_hooks.git.change import Change
from golden_hooks.guard.approve.form import MarkerForm, marker_form
from golden_hooks.guard.model import Step
from golden_hooks.options import Options
from golden_hooks.report.digest.folding import folded, followers
from golden_hooks.report.editor import URL_LIMIT, Editor
from golden_hooks.report.verdict import Verdict
from golden_hooks.secrets.redaction import Redactor
from golden_hooks.setup.source import Origin, requirement

PURPOSE = (
    "This check refuses a change to what tests expect until someone gives a reason.",
    'Otherwise a failing test could be "fixed" by overwriting its snapshot.',
)
SHORTEST_STEP = 80
"""In bytes. A choice of too many changes can so be told without writing its marker."""
_MOST_IN_LOG = 200
_MOST_WITHOUT_PAGE = 1000
"""Only the page has room for the marker of more changes, so without it none is prepared."""


class Offer(NamedTuple):
    form: MarkerForm
    editor: Editor | None
    lacking: int
    """How many refused changes the form has no steps for: all of them, if they are too many."""
    requirement: str | None = None
    """What pipx installs this version of golden-hooks from."""
    comment_ids: Sequence[str] = ()
    """The ids for `/golden approve`, if a workflow would answer that on this pull request."""

    @property
    def ids(self) -> list[str]:
        return list(self.form.steps)

    @property
    def subject(self) -> str:
        """What the marker for all of `ids` approves: `all 3 changes`."""
        count = len(self.form.steps)
        if count and self.lacking:
            return f"{count:,} of the {counted(count + self.lacking, 'change')}"
        return "this change" if count == 1 else f"all {count or self.lacking:,} changes"

    def file_for(self, ids: Collection[str]) -> tuple[str, str]:
        """The path and the text of the marker for these changes, with the placeholder reason."""
        path, below = self.form.file_for(ids)
        return path, PLACEHOLDER_REASON + below

    def link(self, ids: Collection[str]) -> str | None:
        """None if there is no editor, or the link would be too long."""
        if self.editor is None or not 0 < len(ids) * SHORTEST_STEP <= URL_LIMIT:
            return None
        return self.editor.link(*self.file_for(ids))


def refusals_in(report: Report) -> list[Finding]:
    return [finding for finding in report.findings if finding.id and finding.remedy]


def needs_introduction(verdict: Verdict) -> bool:
    """Whether a change is refused, so that the report must say what this check is."""
    return any(finding.severity == "error" for finding in refusals_in(verdict.report))


def offer_for(
    change: Change,
    report: Report,
    options: Options,
    *,
    editor: Editor | None,
    source: Origin | None,
    redactor: Redactor,
    has_page: bool,
) -> Offer | None:
    """None if nothing is refused that a prepared marker can approve.

    `source` is where golden-hooks was installed from.
    """
    if not (refusals := refusals_in(report)):
        return None

    def is_public(*texts: str) -> bool:
        return redactor.known_only(text := "\n".join(texts)) == text

    count = len({finding.id for finding in folded(refusals)})
    editor = editor if editor and is_public(*editor) else None
    installs = requirement(source) if source and is_public(source.url) else None
    if count > _MOST_WITHOUT_PAGE and not has_page:
        return Offer(MarkerForm("", {}, {}), editor, count, installs)
    try:
        form = marker_form(change, refusals, options)
    except GoldenHooksError:  # As in a clone that lacks the merge base. The command still works.
        return None
    # A redacted name would void the marker, so a change with a secret in its name is left out.
    steps = {
        change_id: own
        for change_id, own in _with_followers(form, refusals).items()
        if is_public(*(text for step in own for name in step.addresses for text in name))
    }
    return (
        Offer(form._replace(steps=steps), editor, count - len(steps), installs) if steps else None
    )


def _with_followers(form: MarkerForm, refusals: Sequence[Finding]) -> dict[str, list[Step]]:
    """The steps by the ids that a report shows. A deleted `meta.json` goes with its output."""
    baselines = defaultdict(list)
    for finding in refusals:
        if file := layout.baseline_file(finding.path):
            baselines[file.folder].append(finding)
    steps = {}
    for finding in (one for one in folded(refusals) if one.id in form.steps):
        file = layout.baseline_file(finding.path)
        own = [finding, *(followers(baselines[file.folder], [finding.id]) if file else ())]
        steps[finding.id] = [step for one in own for step in form.steps.get(one.id, ())]
    return steps


def log_ending(verdict: Verdict) -> str:
    """The lines that end a CI job's log. On Gitea, a fork's job has nothing else to show."""
    offer = verdict.offer
    if verdict.ok or offer is None or offer.editor is None:
        return ""
    links = _links_in_parts(offer, offer.ids) if len(offer.ids) <= _MOST_IN_LOG else []
    if not links:
        how = "The changes do not fit into links. The HTML page offers their marker as a download."
        return "\n".join([*PURPOSE, how, ""])
    which = f"each of these {len(links)} links" if links[1:] else "this link"
    how = f"{ask_first()}To approve {offer.subject} with nothing installed, open {which}."
    return "\n".join([*PURPOSE, f"{how} {offer.editor.instruction}:", *links, ""])


def _links_in_parts(offer: Offer, ids: Sequence[str]) -> list[str]:
    """Links that approve these changes together. Empty if even one change is too long for one."""
    if (link := offer.link(ids)) or len(ids) < 2:
        return [link] if link else []
    middle = len(ids) // 2
    first, second = _links_in_parts(offer, ids[:middle]), _links_in_parts(offer, ids[middle:])
    return first + second if first and second else []
