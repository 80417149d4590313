"""Build sound ledgers, so that a test can break one thing."""

import random
import string
from pathlib import Path

from golden_hooks.ledger.audit.checkpoint import make_checkpoint
from golden_hooks.ledger.format import events, names
from golden_hooks.ledger.format.canonical import sha
from golden_hooks.ledger.format.events import Head
from golden_hooks.ledger.format.records import record_bytes
from golden_hooks.ledger.format.replay import advance, summarised

JOURNAL = ".rewind/journal.jsonl"
CHECKPOINT = ".rewind/checkpoint.json"


def noise(length, alphabet=string.ascii_letters + string.digits, seed=1):
    return "7" + "".join(random.Random(seed).choices(alphabet, k=length - 1))


def github_token(seed=1):
    """Assembled here, so that no scanner finds a credential in this repository."""
    return "gh" + "p_" + noise(36, seed=seed)


def replay(applied):
    """Every record, by incident id."""
    records = {}
    for event in applied:
        if record := advance(records.get(event["incidentId"]), event):
            records[event["incidentId"]] = record
    return {incident: summarised(record) for incident, record in records.items()}


class Journal:
    """Events in memory. Every method that adds or edits gives a new journal."""

    def __init__(self, sealed=(), evidence=()):
        self.events = list(sealed)
        self.evidence = tuple(evidence)

    @classmethod
    def read(cls, folder, home="."):
        lines = Path(folder / home, JOURNAL).read_bytes().split(b"\n")
        return cls(event for _, event in events.readable_events(lines))

    @property
    def head(self):
        return Head.of(self.events[-1]) if self.events else Head()

    @property
    def lines(self):
        return [events.encode(event) for event in self.events]

    @property
    def records(self):
        return replay(self.events)

    def add(self, kind, incident, **payload):
        event = events.seal(self.head, kind, str(incident), payload)
        return Journal([*self.events, event], self.evidence)

    def failure(self, incident, output="boom\n", kind="failure.observed", **payload):
        facts = {
            "command": "npm",
            "args": ["test"],
            "exitCode": 1,
            "stderrSnippet": output,
            "evidenceHash": sha(output),
            "evidenceRef": names.evidence(sha(output)),
        }
        added = self.add(kind, incident, **facts | payload)
        return Journal(added.events, [*self.evidence, output])

    def regression(self, incident, of):
        return self.failure(incident, kind="regression.detected", regressionOf=str(of))

    def attempt(self, incident, number, change="a change"):
        return self.add(
            "recovery.proposed", incident, attemptId=number, change=change, verifyCmd="npm test"
        )

    def run(self, incident, attempt, code, number=1, **payload):
        facts = {"attemptId": attempt, "runId": number, "exitCode": code}
        return self.add("verification.run", incident, **facts | payload)

    def resealed(self, contents):
        """These events in this order, with a chain that is sound again."""
        journal = Journal((), self.evidence)
        for content in contents:
            journal.events.append(events.reseal(journal.head, content))
        return journal

    def edited(self, number, **payload):
        """Sealed again with other payload values in one event, numbered from 1."""
        contents = list(self.events)
        event = contents[number - 1]
        contents[number - 1] = event | {"payload": event["payload"] | payload}
        return self.resealed(contents)

    def first(self, count):
        return Journal(self.events[:count], self.evidence)

    def files(self, records=True):
        """The bytes of each file of the ledger, by name."""
        found = {names.JOURNAL: b"".join(self.lines)}
        found[names.CHECKPOINT] = make_checkpoint(self.head, timestamp="2026-01-01T00:00:00.000Z")
        found |= {names.evidence(sha(output)): output.encode() for output in self.evidence}
        if records:
            found |= {names.record(key): record_bytes(it) for key, it in self.records.items()}
        return found

    def write(self, folder, home=".", records=True):
        """Replace the ledger of a `Folder` or a `Repo`."""
        if (folder / home / ".rewind").exists():
            folder.remove(f"{home}/.rewind")
        for name, data in self.files(records).items():
            folder.write(f"{home}/.rewind/{name}", data)
        return self


def lifecycle():
    """Six events: a failure, a failed fix, a verified fix, and the failure's return."""
    fixed = Journal().failure(1).attempt(1, 1).run(1, 1, code=1).attempt(1, 2).run(1, 2, code=0)
    return fixed.regression(2, of=1)
