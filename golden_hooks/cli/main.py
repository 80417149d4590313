"""The `golden-hooks` command.

A coding agent runs `hook agent` before each tool call, so that command is answered before argparse
and the rest of the command line are imported.
"""

from __future__ import annotations

import gc
import sys
from collections.abc import Sequence

from golden_hooks import __version__
from golden_hooks.common.errors import UsageError

_GROUPS = {
    "every day": {
        "verify": "pass or refuse a change, as the hook and CI do",
        "diff": "print the rewritten snapshots in full; it never fails",
        "review": "ask about each rewrite in turn: accept, restore or skip",
        "approve": "accept rewrites by id or by name, with a reason",
        "restore": "take rewrites back",
        "log": "tell who changed a snapshot, when and why",
    },
    "setting up": {
        "backtest": "tell which of the last commits would have needed a marker",
        "init": "protect this repository: config, hook and CI job",
        "doctor": "say whether the guard is really on",
        "prune": "remove the markers that the default branch already holds",
        "uninstall": "take out what init added",
        "hook": "what the git hooks run",
    },
    "pinning a command": {
        "freeze": "store the output of a command, or a file, as a baseline",
        "check": "rerun the baselines' commands and compare, or update; for snapshots, use verify",
        "amend": "change the command, inputs, masks or tolerance of a baseline",
        "list": "list the baselines",
        "oracle": "take expected output from an independent implementation",
    },
    "backing a change with evidence": {
        "compare": "replay a corpus against a reference and a candidate",
        "gate": "pass a story only with proof of what a user sees",
        "rewind": "record a failure, prove the fix, recall it when the failure returns",
    },
}
COMMANDS = [command for group in _GROUPS.values() for command in group]
_OTHER_TOOLS_WORDS = {"update": "check --update", "accept": "approve", "install": "init"}
_OVERVIEW = """\
usage: golden-hooks COMMAND [OPTIONS]

Refuse rewrites of snapshots and golden files that nobody has approved.

{commands}
options:
  --canary   plant faults in a scratch repository and see each one caught
  --version  print the version
  --help     show this text; after a command, show that command's options

example:
  golden-hooks init --suggested
  golden-hooks review

exit codes: 0 fine, 1 a finding of severity error, 2 could not judge"""


def run() -> int:
    """The entry point of the console script."""
    gc.set_threshold(500_000)  # As `guarded` does, but before the imports.
    return main()


def main(argv: Sequence[str] | None = None) -> int:
    words = list(sys.argv[1:] if argv is None else argv)
    if words[:2] == ["hook", "agent"] and {"-h", "--help"}.isdisjoint(words):
        from golden_hooks.hosts.agents.hook import serve

        return serve(words[2:])
    from golden_hooks.cli.dispatch import guarded

    return guarded("golden-hooks", lambda: _dispatch(words))


def _listed(job: str) -> str:
    return f"{job}:\n" + "".join(f"  {name:9}  {what}\n" for name, what in _GROUPS[job].items())


def _dispatch(argv: Sequence[str]) -> int:
    from golden_hooks.cli.console import say
    from golden_hooks.cli.dispatch import Dispatcher

    if not argv:
        raise UsageError("no command given", "see golden-hooks --help")
    name, *rest = argv
    if name in ("-h", "--help", "help"):
        say(_OVERVIEW.format(commands="\n".join(map(_listed, _GROUPS))), lines=True)
        return 0
    if name == "--version":
        say(f"golden-hooks {__version__}")
        return 0
    if name in ("remove", "rm", "delete", "unfreeze"):
        raise UsageError(
            f"unknown command '{name}'",
            "to remove a baseline, run: git rm -r .golden/NAME && "
            "golden-hooks approve NAME --reason TEXT",
        )
    names, aliases = [*COMMANDS, "--canary"], {"--version": "--version", **_OTHER_TOOLS_WORDS}
    return Dispatcher("golden-hooks", "golden_hooks.cli", names, aliases).run(name, rest)
