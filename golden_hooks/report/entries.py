"""An entry: one thing for a reviewer to read, however many files it concerns."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from golden_hooks import layout
from golden_hooks.diff.delta import Hunk
from golden_hooks.diff.edits import Edit
from golden_hooks.diff.excerpt import Row, remark, rows
from golden_hooks.findings import Finding
from golden_hooks.text import counted

TEXT_LIMIT = 1000
_CALLOUT_LIMIT = 20
_NAMED_EDITS = 3
_NAMED_EDIT_WIDTH = 40


class Entry(NamedTuple):
    findings: Sequence[Finding]
    """The first is the example whose diff is shown."""
    callouts: Sequence[str] = ()
    edits: Sequence[Edit] = ()
    """The words that changed in all of them."""
    hunks: Sequence[Hunk] | None = None
    """The part of the example's diff that belongs here, if other entries show the rest."""
    oddities: Sequence[Hunk] = ()
    """The few lines of a long diff that break its pattern. They are shown wherever it is cut."""

    @property
    def example(self) -> Finding:
        return self.findings[0]

    @property
    def message(self) -> str:
        return _message(self.example)

    def rows(self, limit: int) -> list[Row]:
        delta = self.example.delta
        if delta is None:
            return []
        shown = rows(delta, limit, hunks=self.hunks)
        odd = rows(delta, hunks=self.oddities) if self.oddities else []
        missed = [row for row in odd if row not in shown]
        return [*shown, remark("among them, and unlike the rest:"), *missed] if missed else shown

    @property
    def warnings(self) -> list[str]:
        """The callouts, bounded in number and length."""
        shown = [clipped(callout) for callout in self.callouts[:_CALLOUT_LIMIT]]
        hidden = len(self.callouts) - len(shown)
        return [*shown, f"and {counted(hidden, 'more change')}"] if hidden else shown

    @property
    def remarks(self) -> list[tuple[str, str]]:
        """What is said beside the diff, each with its label."""
        example = self.example
        found = [] if example.reason is None else [("reason", clipped(example.reason))]
        if example.rule == "marked-update":
            found.append(("basis", basis(example)))
        if self.hunks is not None and len(self.findings) == 1:
            found.append(("also", "the other edits of this file are in another entry"))
        return found

    def likeness(self, quote: Callable[[str], str] = '"{}"'.format) -> str:
        """What the other findings have in common with the example."""
        others = len(self.findings) - 1
        if self.example.delta is None:
            return f"the same in {counted(others, 'more place')}"
        if self.example.delta.new is None:
            return f"{counted(others, 'more file')} deleted"
        sentence = f"the same {'edits' if self.edits[1:] else 'edit'} in "
        sentence += counted(others, "more file")
        short = all(len(side) <= _NAMED_EDIT_WIDTH for edit in self.edits for side in edit)
        if short and 0 < len(self.edits) <= _NAMED_EDITS:
            sentence += f" ({', '.join(_worded(edit, quote) for edit in self.edits)})"
        return sentence

    def others(self, limit: int) -> list[tuple[str, str]]:
        """Where the other findings are, each with its message if that says something new."""
        usual = _gist(self.example)
        return [
            (location(finding), "" if _gist(finding) == usual else _message(finding))
            for finding in self.findings[1 : limit + 1]
        ]


def basis(finding: Finding) -> str:
    """What an approved update rests on."""
    evidence = finding.details.get("evidence")
    if not isinstance(evidence, Mapping):
        return "declared contract change"
    facts = ", ".join(f"{key} {_abbreviated(value)}" for key, value in evidence.items())
    return clipped(f"rests on reference evidence ({facts})")


def location(finding: Finding) -> str:
    return clipped(finding.path) + (f":{finding.line}" if finding.line else "")


def clipped(text: str, limit: int = TEXT_LIMIT) -> str:
    return text if len(text) <= limit else f"{text[: limit - 1]}…"


def _message(finding: Finding) -> str:
    """Without the reason, which has a line of its own."""
    return clipped(finding.message.removesuffix(f": {finding.reason}").strip() or finding.rule)


def _abbreviated(value: object) -> str:
    text = str(value)
    return text[:12] if len(text) in (40, 64) and not text.strip("0123456789abcdef") else text


def _worded(edit: Edit, quote: Callable[[str], str]) -> str:
    old, new = ("a line break" if side == "\n" else quote(side.removesuffix("\n")) for side in edit)
    if not all(edit):
        return f"{old} removed" if edit[0] else f"{new} added"
    return f"{old} became {new}"


def _gist(finding: Finding) -> list[str]:
    """A message's words, without those that name its own file or baseline."""
    file = layout.baseline_file(finding.path)
    names = [finding.path, str(finding.details.get("baseline"))]
    names += [file.folder, file.name] if file else []
    return [word for word in finding.message.split() if word.strip("'\"`:,.") not in names]
