"""Render the records of `log` as text or JSON."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence

from golden_hooks.common.text import some, visible
from golden_hooks.diff.delta import Delta
from golden_hooks.diff.excerpt import excerpt
from golden_hooks.git.history import Commit
from golden_hooks.guard.log.model import CommittedApproval, LogRecord, Selection, ValueChange
from golden_hooks.guard.model import Address
from golden_hooks.guard.wording import delta_of
from golden_hooks.report.digest.approvals import approval_remarks, basis_of
from golden_hooks.report.redaction import cleaned_part
from golden_hooks.report.styled import Line
from golden_hooks.secrets.redaction import Redactor

_INDENT = ("    ", "")
_CONTEXT = 3
_VERDICTS = {
    "refused": "no marker",
    "unknown": "not judged: the history or the config that it needs cannot be read",
    "draft": "a draft on its branch",
    "unguarded": "not guarded then",
}


def without_secrets(records: Iterable[LogRecord]) -> Iterator[LogRecord]:
    """Redact known secrets from what people wrote: the approvals and the commit's message."""
    clean = Redactor().known_only
    for record in records:
        commit = record.commit._replace(message=clean(record.commit.message))
        approvals = tuple(
            committed._replace(approval=cleaned_part(committed.approval, clean))
            for committed in record.approvals
        )
        yield record._replace(commit=commit, approvals=approvals)


def lines(record: LogRecord, selection: Selection, *, patch: bool) -> Iterator[Line]:
    commit = record.commit
    name, origin = _names(record, selection)
    yield [
        (commit.oid[:12], "faint"),
        (visible(f"  {commit.date[:10]}  {commit.author}  {record.action} "), ""),
        (visible(name), "strong"),
    ]
    remarks = [("from", origin)] if origin else []
    remarks.append(("commit", _title(commit)))
    if selection.entry is None and (entries := _entries(record.changes)):
        remarks.append(("entries", entries))
    approvals = dict.fromkeys(tuple(_remarks(record, one)) for one in record.approvals)
    remarks += (remark for approval in approvals for remark in approval)
    yield from ([_INDENT, (f"{label}: ", "faint"), (visible(text), "")] for label, text in remarks)
    for verdict, text in _VERDICTS.items():
        if own := [change for change in record.changes if change.verdict == verdict]:
            which = _entries(own) if len(own) < len(record.changes) else ""
            style = "error" if verdict == "refused" else "faint"
            yield [_INDENT, (text, style), (visible(f": {which}") if which else "", "")]
    if patch:
        yield from (
            [_INDENT, *line] for change in record.changes for line in _patch(record, change)
        )
        yield []


def document(record: LogRecord, *, patch: bool) -> dict[str, object]:
    declared = (
        committed.approval for committed in record.approvals if committed.approval.kind != "revert"
    )
    body = _commit_document(record.commit) | {
        "subject": _title(record.commit),
        "path": record.unit,
        "action": record.action,
        "reasons": list(dict.fromkeys(approval.reason for approval in declared)),
        "verdict": record.verdict,
        "approvals": list(map(_approval_document, record.approvals)),
        "expectations": [_change_document(change, patch) for change in record.changes],
    }
    return body | ({"from": record.origin} if record.origin else {})


def _names(record: LogRecord, selection: Selection) -> tuple[str, str | None]:
    """The selection's name after the commit, and its earlier name if the commit changed it."""
    if selection.entry is None:
        return record.unit, record.origin
    labels = [address.label for address in record.changes[0].addresses]
    return labels[-1], labels[0] if labels[0] != labels[-1] else None


def _entries(changes: Sequence[ValueChange]) -> str:
    names = (change.addresses[-1].entry for change in changes)
    return some([f"'{name}'" for name in names if name], limit=5)


def _remarks(record: LogRecord, committed: CommittedApproval) -> Iterator[tuple[str, str]]:
    approval, commit = committed.approval, committed.commit
    if approval.kind == "revert":
        yield "reverts", f"{approval.source[:12]} {approval.reason}"
        return
    yield "reason", approval.reason
    later = f" in {commit.oid[:12]} of {commit.date[:10]}" * (commit.oid != record.commit.oid)
    yield approval.kind, f"committed by {commit.author}{later}"
    if approval.evidence:
        paths = [path for change in record.changes for path in change.rewrite.paths]
        yield "basis", basis_of(approval.evidence, paths)
    agents, requesters = ([name] if name else [] for name in (approval.agent, approval.requester))
    yield from approval_remarks(approval.bound, agents, requesters)


def _patch(record: LogRecord, change: ValueChange) -> Iterator[Line]:
    # Imported late, because only `--patch` needs them.
    from golden_hooks.report.formats.text_entries import diff_lines
    from golden_hooks.report.views.table import view_of

    if delta := _delta(change):
        address = change.addresses[-1]
        if record.changes[1:]:
            yield [(visible(f"{change.action} {address.label}"), "strong")]
        view = view_of(address.path, delta)
        yield from ([(visible(remark), "faint")] for remark in view.summary)
        yield from diff_lines(view.rows(None, _CONTEXT))


def _delta(change: ValueChange) -> Delta | None:
    return None if change.action in ("moved", "renamed") else delta_of(change.rewrite)


def _title(commit: Commit) -> str:
    return commit.message.partition("\n")[0]


def _commit_document(commit: Commit) -> dict[str, object]:
    return {"commit": commit.oid, "date": commit.date, "author": commit.author}


def _approval_document(committed: CommittedApproval) -> dict[str, object]:
    approval = committed.approval
    optional = {
        "source": approval.kind != "trailer" and approval.source,
        "agent": approval.agent,
        "requester": approval.requester,
        "bound": approval.bound,
        "evidence": approval.evidence,
        "range": committed.span,
    }
    body = {"kind": approval.kind, "reason": approval.reason} | _commit_document(committed.commit)
    return body | {key: value for key, value in optional.items() if value}


def _change_document(change: ValueChange, patch: bool) -> dict[str, object]:
    def named(address: Address) -> dict[str, object]:
        return {"path": address.path, "entry": address.entry or None}

    was, now = change.addresses[0], change.addresses[-1]
    body = named(now) | {"action": change.action, "verdict": change.verdict}
    if was != now:
        body["from"] = named(was)
    if patch and (delta := _delta(change)):
        body["diff"] = excerpt(delta, limit=None, context=_CONTEXT)
    return body
