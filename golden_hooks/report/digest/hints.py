"""The hints and `approve` commands of a report, and where each is shown."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Hashable, Sequence

from golden_hooks.findings import Finding
from golden_hooks.report.digest.entries import DigestEntry


class Hints:
    """Places each hint beside its entry, or once at the end if several entries share it."""

    def __init__(self, entries: Sequence[DigestEntry]) -> None:
        findings = (finding for entry in entries for finding in entry.findings)
        remedies = [finding.remedy for finding in findings if finding.remedy]
        offers = [*(remedy.again for remedy in remedies), *(remedy.offer for remedy in remedies)]
        self._offers = [offer for offer in dict.fromkeys(offers) if offer]
        self._own: dict[int, list[str]] = {}
        rules: dict[str, list[str]] = defaultdict(list)
        seen: set[Hashable] = set()
        for entry in entries:
            # A file whose edits are in several entries has its hint beside the first.
            fresh = [f for f in entry.findings if (f.rule, f.path, f.message) not in seen]
            seen.update((f.rule, f.path, f.message) for f in fresh if f.delta)
            own = dict.fromkeys(filter(None, map(_own_hint, fresh)))
            self._own[id(entry)] = list(own)
            for hint in own:
                rules[hint].append(entry.parts[0].finding.rule)
        self._shared = {hint: served for hint, served in rules.items() if len(served) > 1}

    @property
    def closing(self) -> list[str]:
        """The hints that several entries share, and last the `approve` command."""
        shared = self._shared.items()
        labelled = [f"For {', '.join(dict.fromkeys(rules))}:\n{hint}" for hint, rules in shared]
        return [*labelled, *self._offers]

    def beside(self, entry: DigestEntry) -> list[str]:
        return [hint for hint in self._own[id(entry)] if hint not in self._shared]


def _own_hint(finding: Finding) -> str | None:
    return finding.remedy.advice if finding.remedy else finding.hint
