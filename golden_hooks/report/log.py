"""The records of `log`, as lines of text and as JSON."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from golden_hooks.common.text import some, visible
from golden_hooks.diff.delta import Delta
from golden_hooks.diff.excerpt import excerpt
from golden_hooks.git.history import Commit
from golden_hooks.guard.log.model import Edit, Record, Subject, Witness
from golden_hooks.guard.model import Address
from golden_hooks.guard.wording import delta_of
from golden_hooks.report.digest.entries import approval_remarks, basis_of
from golden_hooks.report.formats.text_entries import diff_lines
from golden_hooks.report.styled import Line
from golden_hooks.report.views.table import view_of

_INDENT = ("    ", "")
_CONTEXT = 3
_VERDICTS = {
    "refused": "no marker",
    "unknown": "not judged: the history or the config that it needs cannot be read",
    "draft": "a draft on its branch",
    "unguarded": "not guarded then",
}


def lines(record: Record, subject: Subject, *, patch: bool) -> Iterator[Line]:
    commit = record.commit
    name, origin = _names(record, subject)
    yield [
        (commit.oid[:12], "faint"),
        (visible(f"  {commit.date[:10]}  {commit.author}  {record.action} "), ""),
        (visible(name), "strong"),
    ]
    remarks = [("from", origin)] if origin else []
    remarks.append(("commit", _title(commit)))
    if subject.entry is None and (entries := _entries(record.edits)):
        remarks.append(("entries", entries))
    remarks += (remark for witness in record.witnesses for remark in _remarks(record, witness))
    yield from ([_INDENT, (f"{label}: ", "faint"), (visible(text), "")] for label, text in remarks)
    for verdict, text in _VERDICTS.items():
        if own := [edit for edit in record.edits if edit.verdict == verdict]:
            which = _entries(own) if len(own) < len(record.edits) else ""
            style = "error" if verdict == "refused" else "faint"
            yield [_INDENT, (text, style), (visible(f": {which}") if which else "", "")]
    if patch:
        yield from ([_INDENT, *line] for edit in record.edits for line in _patch(record, edit))
        yield []


def document(record: Record, *, patch: bool) -> dict[str, object]:
    declared = (
        witness.approval for witness in record.witnesses if witness.approval.kind != "revert"
    )
    body = _commit_document(record.commit) | {
        "subject": _title(record.commit),
        "path": record.unit,
        "action": record.action,
        "reasons": list(dict.fromkeys(approval.reason for approval in declared)),
        "verdict": record.verdict,
        "approvals": list(map(_approval_document, record.witnesses)),
        "expectations": [_edit_document(edit, patch) for edit in record.edits],
    }
    return body | ({"from": record.origin} if record.origin else {})


def _names(record: Record, subject: Subject) -> tuple[str, str | None]:
    """The subject's name after the commit, and its earlier name if the commit changed it."""
    if subject.entry is None:
        return record.unit, record.origin
    labels = [address.label for address in record.edits[0].addresses]
    return labels[-1], labels[0] if labels[0] != labels[-1] else None


def _entries(edits: Sequence[Edit]) -> str:
    names = (edit.addresses[-1].entry for edit in edits)
    return some([f"'{name}'" for name in names if name], limit=5)


def _remarks(record: Record, witness: Witness) -> Iterator[tuple[str, str]]:
    approval, commit = witness.approval, witness.commit
    if approval.kind == "revert":
        yield "reverts", f"{approval.source[:12]} {approval.reason}"
        return
    yield "reason", approval.reason
    later = f" in {commit.oid[:12]} of {commit.date[:10]}" * (commit.oid != record.commit.oid)
    yield approval.kind, f"committed by {commit.author}{later}"
    if approval.evidence:
        paths = [path for edit in record.edits for path in edit.rewrite.paths]
        yield "basis", basis_of(approval.evidence, paths)
    yield from approval_remarks(approval.bound, [approval.agent] if approval.agent else [])


def _patch(record: Record, edit: Edit) -> Iterator[Line]:
    if delta := _delta(edit):
        address = edit.addresses[-1]
        if record.edits[1:]:
            yield [(visible(f"{edit.action} {address.label}"), "strong")]
        view = view_of(address.path, delta)
        yield from ([(visible(remark), "faint")] for remark in view.summary)
        yield from diff_lines(view.rows(None, _CONTEXT))


def _delta(edit: Edit) -> Delta | None:
    return None if edit.action in ("moved", "renamed") else delta_of(edit.rewrite)


def _title(commit: Commit) -> str:
    return commit.message.partition("\n")[0]


def _commit_document(commit: Commit) -> dict[str, object]:
    return {"commit": commit.oid, "date": commit.date, "author": commit.author}


def _approval_document(witness: Witness) -> dict[str, object]:
    approval = witness.approval
    optional = {
        "source": approval.kind != "trailer" and approval.source,
        "agent": approval.agent,
        "bound": approval.bound,
        "evidence": approval.evidence,
        "range": witness.span,
    }
    body = {"kind": approval.kind, "reason": approval.reason} | _commit_document(witness.commit)
    return body | {key: value for key, value in optional.items() if value}


def _edit_document(edit: Edit, patch: bool) -> dict[str, object]:
    def named(address: Address) -> dict[str, object]:
        return {"path": address.path, "entry": address.entry or None}

    was, now = edit.addresses[0], edit.addresses[-1]
    body = named(now) | {"action": edit.action, "verdict": edit.verdict}
    if was != now:
        body["from"] = named(was)
    if patch and (delta := _delta(edit)):
        body["diff"] = excerpt(delta, limit=None, context=_CONTEXT)
    return body
