"""Where each hint is said: beside the one entry that it serves, or once at the end."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Hashable, Sequence
from itertools import takewhile

from golden_hooks.findings import Finding
from golden_hooks.report.digest.entries import DigestEntry
from golden_hooks.rules import APPROVABLE


class Hints:
    def __init__(self, entries: Sequence[DigestEntry]) -> None:
        findings = (finding for entry in entries for finding in entry.findings)
        self._approval = _common_ending(
            {f.hint for f in findings if f.hint and f.rule in APPROVABLE}
        )
        self._own: dict[int, list[str]] = {}
        rules: dict[str, list[str]] = defaultdict(list)
        seen: set[Hashable] = set()
        for entry in entries:
            # A file whose edits are in several entries has its hint beside the first.
            fresh = [f for f in entry.findings if (f.rule, f.path, f.message) not in seen]
            seen.update((f.rule, f.path, f.message) for f in fresh if f.delta)
            own = dict.fromkeys(filter(None, map(self._without_approval, fresh)))
            self._own[id(entry)] = list(own)
            for hint in own:
                rules[hint].append(entry.example.rule)
        self._shared = {hint: served for hint, served in rules.items() if len(served) > 1}

    @property
    def closing(self) -> list[str]:
        """The `approve` command comes last, where a reader's eye comes to rest."""
        shared = self._shared.items()
        labelled = [f"For {', '.join(dict.fromkeys(rules))}:\n{hint}" for hint, rules in shared]
        return [*labelled, self._approval] if self._approval else labelled

    def beside(self, entry: DigestEntry) -> list[str]:
        return [hint for hint in self._own[id(entry)] if hint not in self._shared]

    def _without_approval(self, finding: Finding) -> str | None:
        if finding.hint and finding.rule in APPROVABLE:
            return finding.hint.removesuffix(self._approval).removesuffix("\n")
        return finding.hint


def _common_ending(hints: set[str]) -> str:
    backwards = zip(*(reversed(hint.split("\n")) for hint in hints), strict=False)
    same = [lines[0] for lines in takewhile(lambda lines: len(set(lines)) == 1, backwards)]
    return "\n".join(reversed(same))
