"""Find incidents by fingerprint or by words. The scores and labels are Rewind's."""

from __future__ import annotations

import heapq
import math
import re
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from golden_hooks.ledger.format.values import incident_number, trim, units
from golden_hooks.rewind.incidents import Fields, Incident, strings

_STOP_WORDS = frozenset((
    "the", "a", "an", "in", "on", "at", "of", "to", "is", "for", "and", "or", "it", "by", "with",
    "from", "as", "be", "this", "that",
))  # fmt: skip
_LEAST_SCORE = 0.15


class Match(NamedTuple):
    incident: Incident
    score: float
    is_exact: bool
    tokens: list[str]

    @property
    def confidence(self) -> str:
        if self.incident.was_recovered and self.score >= 0.40:
            return "VERIFIED"
        return "LIKELY" if self.score >= 0.35 else "NOT PROVEN"

    @property
    def label(self) -> str:
        if self.confidence == "VERIFIED":
            return f"{'EXACT MATCH' if self.is_exact else 'SIMILAR'}: VERIFIED RECOVERY"
        if self.is_exact:
            return "EXACT MATCH: UNVERIFIED"
        return f"SIMILAR: {'LIKELY PATTERN' if self.confidence == 'LIKELY' else 'NOT PROVEN'}"

    @property
    def reason(self) -> str:
        if self.is_exact:
            return "the fingerprint matches"
        return f"shares {', '.join(self.tokens)}; it may be another failure"

    def to_json(self) -> Fields:
        return {
            "id": self.incident.id,
            "score": self.score,
            "matchType": "EXACT_MATCH" if self.is_exact else "SIMILAR_MATCH",
            "confidence": self.confidence,
            "label": self.label,
            "status": self.incident.status,
            "reason": self.reason,
            "matchedTokens": self.tokens,
            "failedAttemptsCount": sum(attempt.has_failed for attempt in self.incident.attempts),
            "record": self.incident.to_json(),
        }


def search(incidents: Iterable[Incident], query: str, limit: int) -> list[Match]:
    """The best matches, best first."""
    query = trim(query).lower()
    wanted = _tokens(query)
    matches = (_match(incident, query, wanted) for incident in incidents) if query else ()
    good = (match for match in matches if match.score >= _LEAST_SCORE)
    return heapq.nlargest(
        limit, good, key=lambda match: (match.score, incident_number(match.incident.id))
    )


def fixes_first(
    matches: Sequence[Match], query: str, relatives: Callable[[str], Iterable[Incident]]
) -> list[Match]:
    """Put each failure's best recovered incident before its other matches, keeping the count.

    A recurrence is newer and has fewer words, so it scores higher than the incident that holds its
    fix, and could push that one off the list.
    """
    ordered: dict[str, Match] = {}
    seen = set()
    for match in matches:
        if (name := match.incident.fingerprint) and name not in seen:
            seen.add(name)
            recovered = (relative for relative in relatives(name) if relative.was_recovered)
            ordered |= {fix.incident.id: fix for fix in search(recovered, query, 1)}
        ordered.setdefault(match.incident.id, match)
    return list(ordered.values())[: len(matches)]


def _match(incident: Incident, query: str, wanted: list[str]) -> Match:
    name = incident.fingerprint.lower()
    if name and (name.startswith(query) or name in query):
        return Match(incident, 1, True, [])
    command = incident.text("command").lower()
    parts = (
        (incident.text("normalizedError"), incident.text("stderr")),
        (incident.command_line, command, *strings(incident.record["args"])),
        [said for attempt in incident.attempts for said in attempt.approach if said],
    )
    texts = [" ".join(part).lower() for part in parts]
    # Splitting into tokens is the slow step, and most incidents share no word with the query.
    if not any(token in text for text in texts for token in wanted):
        return Match(incident, 0, False, [])
    known = [set(_tokens(text)) for text in texts]
    shared = [token for token in wanted if any(token in tokens for tokens in known)]
    found, total = len(shared), sum(map(len, known))
    score = 0.55 * found / len(wanted) + 0.20 * found / (len(wanted) + total - found)
    score += 0.25 * (len(units(query)) >= 8 and any(query in text for text in texts))
    score += 0.10 * bool(command and command in query)
    return Match(
        incident, min(math.floor(score * 100 + 0.5) / 100, 1) if found else 0, False, shared
    )


def _tokens(text: str) -> list[str]:
    words = dict.fromkeys(word.strip("_.-") for word in re.findall(r"[a-z0-9_.-]+", text))
    return [word for word in words if len(word) > 1 and word not in _STOP_WORDS]
