"""Findings to render, and a reader of output that follows the rules of GitHub's runner."""

import random
import re
from typing import NamedTuple

from golden_hooks.diff.delta import Delta
from golden_hooks.findings import Finding, Justification, Remedy, Report, combined
from golden_hooks.report.verdict import Verdict
from tests.support import baseline_files

APPROVE = "golden-hooks approve --all --reason 'why this changed'"
COMMANDS = {"error", "warning", "notice", "debug", "group", "endgroup", "echo", "add-mask"}
COMMANDS |= {"add-matcher", "remove-matcher", "stop-commands", "set-output", "save-state"}
COMMANDS |= {"set-env", "add-path"}


def rewrite(path, old, new, **fields):
    delta = Delta(*(side.encode() if isinstance(side, str) else side for side in (old, new)))
    line, end_line = delta.first_lines("new")
    finding = Finding("unmarked-update", "error", path, "rewritten", line, end_line, delta=delta)
    return (finding if "hint" in fields else advised(finding, None))._replace(**fields)


def advised(finding, advice):
    """The finding with the approve command, after any advice of its own."""
    remedy = Remedy(advice, "If this is intended:", APPROVE)
    return finding._replace(remedy=remedy, hint=remedy.hint)


def approved(path, old, new, reason, evidence=None, agents=(), **fields):
    marked = {"rule": "marked-update", "severity": "notice", "hint": None}
    justification = Justification(reason, evidence, agents=agents)
    return rewrite(path, old, new, justification=justification, **marked | fields)


def word(seed):
    """A made-up word. It looks like no hash, so no pattern relates it to another."""
    pick = random.Random(str(seed)).choice
    return "".join(pick("bdfgklmnprstvz") + pick("aeiou") for _ in range(4))


def verdict_of(*findings, **fields):
    return Verdict(combined([Report(findings, **fields)]))


def baseline(name, output, command=None, **settings):
    """The files of a baseline whose command prints NAME.txt, and that file."""
    files = baseline_files(name, output, command or f"cat {name}.txt", **settings)
    return {f"{name}.txt": output, **files}


class Command(NamedTuple):
    name: str
    properties: dict
    message: str

    @property
    def place(self):
        return self.properties.get("file"), int(self.properties.get("line", 0))


def commands(output):
    """Every command that the runner would carry out, but for stopping and resuming."""
    found, token = [], None
    for line in re.split(r"\r\n|\r|\n", output):
        known = COMMANDS | {token}
        command = _modern(line, known) or _legacy(line, known)
        if command is None:
            continue
        if token:
            token = None if command.name == token else token
        elif command.name == "stop-commands":
            token = command.message.lower()
        else:
            found.append(command)
    assert token is None, "commands were left turned off"
    return found


def _modern(line, known):
    match = re.fullmatch(r"\s*::(.*?)::(.*)", line, re.DOTALL)
    return match and _command(*match.groups(), ",", known)


def _legacy(line, known):
    match = re.search(r"##\[(.*?)\](.*)", line, re.DOTALL)
    return match and _command(*match.groups(), ";", known)


def _command(header, data, separator, known):
    name, _, listed = header.partition(" ")
    if name.lower() not in known:
        return None
    pairs = (item.partition("=") for item in listed.split(separator))
    properties = {k: _decoded(v, {"%3A": ":", "%2C": ","}) for k, _, v in pairs if v}
    return Command(name.lower(), properties, _decoded(data, {}))


def _decoded(text, codes):
    for code, character in {"%0D": "\r", "%0A": "\n", **codes, "%25": "%"}.items():
        text = text.replace(code, character)
    return text
