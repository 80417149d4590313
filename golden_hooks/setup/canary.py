"""A self-test: plant each kind of fault in a scratch repository, and check that it is caught.

It runs the real command in subprocesses, so it also tests this installation and its git.
"""

from __future__ import annotations

import json
import os
import sys
import tempfile
from collections.abc import Iterator
from typing import NamedTuple

from golden_hooks.common import layout, process, system
from golden_hooks.common.environment import user_environment
from golden_hooks.common.errors import GoldenHooksError
from golden_hooks.common.files import write_atomically
from golden_hooks.common.text import decode
from golden_hooks.git import scratch
from golden_hooks.ledger.audit.checkpoint import make_checkpoint
from golden_hooks.ledger.format import events

_SOURCE = "report.txt"
_PAGE = "page.html"
_OUTPUT = f"{layout.GOLDEN}/report/{layout.OUTPUT}"
_JOURNAL = f"{layout.LEDGER}/{layout.JOURNAL}"
_PRINT = f"{'type' if system.IS_WINDOWS else 'cat'} {_SOURCE}"


class PlantedFault(NamedTuple):
    claim: str
    expected: set[str]
    """The rules of the errors that `verify` should report."""
    found: set[str]

    @property
    def passed(self) -> bool:
        return self.expected == self.found


def trials() -> Iterator[PlantedFault]:
    with tempfile.TemporaryDirectory(prefix="golden-canary-", ignore_cleanup_errors=True) as folder:
        project = _ScratchProject(os.path.realpath(folder))
        project.write(_SOURCE, b"total: 100\n")
        project.command("freeze", "report", "--cmd", _PRINT)
        project.write(_PAGE, b"<h1>Hi</h1>\n")
        project.command("freeze", "page", "--file", _PAGE)
        journal = project.write_ledger("disk full")
        scratch.commit_everything(project.repo)
        yield project.trial("an untouched project passes")

        project.write(_OUTPUT, b"total: 0\n")
        yield project.trial("a damaged baseline is caught", "baseline-damaged", only="baselines")
        project.write(_OUTPUT, b"total: 100\n")

        escape = project.command("freeze", "../escape", "--cmd", _PRINT, codes=(0, 2))
        is_refused = escape.exit_code == 2 and not os.path.exists(project.repo.absolute("escape"))
        found = {"refusal"} if is_refused else set()
        yield PlantedFault("a name that climbs out of .golden/ is refused", {"refusal"}, found)

        project.write(_SOURCE, b"total: 121\n")
        yield project.trial("drift is caught", "baseline-drift")
        project.command("check", "--update")
        yield project.trial("an unmarked rewrite is caught", "unmarked-update")
        project.command("approve", "report", "--reason", "canary")
        yield project.trial("an approved rewrite passes")

        project.write(_PAGE, b"<h1>Bye</h1>\n")
        yield project.trial("a drifted file is caught", "baseline-drift")
        project.write(_PAGE, b"<h1>Hi</h1>\n")

        project.write(_JOURNAL, journal.replace(b"disk full", b"all is well"))
        yield project.trial("an edited ledger event is caught", "ledger-broken")
        project.write_ledger("all is well")
        yield project.trial("a re-sealed ledger is caught", "ledger-rewritten")


class _ScratchProject:
    def __init__(self, folder: str) -> None:
        # Ignore the user's git config, with its hooks, signing and ignore rules.
        homes = dict.fromkeys(("XDG_CONFIG_HOME", "GIT_CONFIG_GLOBAL"), os.devnull)
        self._env = user_environment() | homes | {"GIT_CONFIG_NOSYSTEM": "1"}
        self.repo = scratch.new_repository(folder, self._env)

    def write(self, path: str, data: bytes) -> None:
        write_atomically(self.repo.absolute(path), data)

    def write_ledger(self, message: str) -> bytes:
        event = events.seal(events.Head(), "failure.observed", "1", {"stderr": message})
        self.write(_JOURNAL, events.encode(event))
        self.write(f"{layout.LEDGER}/checkpoint.json", make_checkpoint(events.Head.of(event)))
        return events.encode(event)

    def command(self, *words: str, codes: tuple[int, ...] = (0,)) -> process.Outcome:
        outcome = process.run(
            [sys.executable, "-m", "golden_hooks", *words], self.repo.top, env=self._env
        )
        if outcome.exit_code not in codes:
            raise GoldenHooksError(f"{words[0]} failed: {decode(outcome.stderr).strip()}")
        return outcome

    def trial(
        self, claim: str, *expected: str, only: str = "baselines,markers,ledger"
    ) -> PlantedFault:
        verify = ("verify", "--all", "--only", only, "--format", "json")
        outcome = self.command(*verify, codes=(0, 1))
        findings = json.loads(outcome.stdout)["findings"]
        found = {finding["rule"] for finding in findings if finding["severity"] == "error"}
        if bool(found) != bool(outcome.exit_code):
            found.add(f"exit code {outcome.exit_code}")
        return PlantedFault(claim, set(expected), found)
