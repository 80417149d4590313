"""Find the tool calls that would approve a rewrite or bypass the guard. This runs no git."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator, Mapping, Sequence
from fnmatch import fnmatchcase
from itertools import islice, takewhile
from typing import Literal, NamedTuple

from golden_hooks.common import layout
from golden_hooks.common.ids import is_id
from golden_hooks.common.text import some
from golden_hooks.hosts.agents.calls import ProgramCall, program_calls, split_options, within
from golden_hooks.hosts.agents.comments import approving_comment
from golden_hooks.hosts.agents.protocol import AgentEvent, patched_files
from golden_hooks.setup.tools.agents import AGENT_SETTINGS


class Selection(NamedTuple):
    """The arguments by which an approval chooses its changes. With none, it takes all."""

    names: tuple[str, ...] = ()
    """Ids, places as FILE:LINE, baselines or paths."""
    entries: tuple[str, ...] = ()
    guard: tuple[str, ...] = ()
    within: tuple[str, ...] = ()
    base: str | None = None
    is_base_exact: bool = False
    """Whether the base was given with `--from`."""


class AgentAttempt(NamedTuple):
    kind: Literal["approve", "replace", "write", "bypass", "trailer"]
    """`approve` approves existing rewrites. `replace` makes new ones and approves them."""
    action: str
    """What it would do, worded to follow "This would"."""
    folder: str
    reason: str | None = None
    selection: Selection = Selection()


# Our subcommands that both rewrite and approve, with the options that this takes and a description.
_REPLACING = {
    "check": ({"--update", "--reason"}, "replace baselines with today's output, and approve that"),
    "freeze": ({"--reason"}, "replace a baseline, and approve that"),
    "oracle": ({"--reason"}, "replace baselines with an oracle's output, and approve that"),
    "compare": ({"--accept", "--reason"}, "accept the differences that the comparison finds"),
    "amend": (set(), "change what baselines compare, and approve that"),
}
_OUR_VALUES = {
    **dict.fromkeys(("--reason", "--base", "--from", "--evidence", "--guard", "--cmd"), 1),
    **dict.fromkeys(("--entry", "--within"), 1),
    "--edit": 2,
}
_GIT_VALUES = ("-C", "-c", "--git-dir", "--work-tree", "--namespace", "--config-env")
_COMMIT_VALUES = ("--message", "--file", "--author", "--date", "--trailer", "--fixup", "--squash")
# The git settings that move, replace or switch off a hook. Whose hook NAME is cannot be told here.
_HOOK_SETTING = r"(?i)core\.hookspath|hook\..+\.(?:command|event|enabled)"
_SWITCHED_ON = r"(?i)hook\..+\.enabled[= ](?:true|yes|on|1)"
_HOOKED = ("commit", "merge", "push")
# Environment variables that make a hook runner skip golden-hooks, with a regex for such values.
_SWITCHES = {
    **dict.fromkeys(("SKIP", "PREK_SKIP", "LEFTHOOK_EXCLUDE"), r"golden|rewind-ledger|[$`]"),
    **dict.fromkeys(("HUSKY", "LEFTHOOK"), "^(0|false)$"),
    "SKIP_SIMPLE_GIT_HOOKS": "^1$",
    "GOLDEN_HOOKS_INSIDE": ".",
}
_APPROVALS = {layout.UPDATES: "a marker", layout.ACCEPTED: "an accepted difference"}
_HOOK_SCRIPT = r"/(\.git/hooks|\.husky(?:/_)?)(/(pre-commit|commit-msg|pre-push|h|\*))?$"
_REMOVING_HOOKS = ("pre-commit", "prek", "lefthook", "husky")
_INSTALLERS = r"pip[\d.x]*|uv|poetry|pdm"
# Files that call golden-hooks. They hold other settings too, so only removing our call matters.
_CALLING_FILES = "|".join(
    [
        *(re.escape(settings.file) for settings in AGENT_SETTINGS.values()),
        r"\.pre-commit-config\.ya?ml|prek\.toml|\.?lefthook\.\w+|package\.json",
        r"\.gitlab-ci\.yml|\.(?:github|gitea|forgejo)/workflows/[^/]+",
    ]
)
_DEDICATED_FILES = (
    *(settings.file for settings in AGENT_SETTINGS.values()),
    *(f".{forge}/workflows/{layout.WORKFLOW}" for forge in ("github", "gitea", "forgejo")),
)


def attempts_in(event: AgentEvent) -> list[AgentAttempt]:
    found = [
        attempt for file in event.files for attempt in _file_attempts(event.folder, file, "write")
    ]
    if event.replaced.count("golden-hooks") > event.content.count("golden-hooks"):
        for file in (within(event.folder, name).replace("\\", "/") for name in event.files):
            if starter := re.search(rf"/({_CALLING_FILES})$", file):
                action = f"take golden-hooks out of {starter[1]}"
                found.append(AgentAttempt("bypass", action, file[: starter.start()]))
    for call in program_calls(event.command, event.folder):
        if call.program == "golden-hooks":
            found += _own_attempts(call)
        elif call.program == "git":
            found += _git_attempts(call)
        elif (comment := approving_comment(call, event.command)) is not None:
            found.append(_comment_attempt(comment, call.folder))
        else:
            found += _removals(call)
        for file, verb in _touched_files(call):
            found += _file_attempts(call.folder, file, verb)
    return list(dict.fromkeys(found))


def _comment_attempt(text: str, folder: str) -> AgentAttempt:
    action = "approve rewritten expectations by a comment on the pull request"
    words = text.split()
    ids = tuple(takewhile(is_id, words))
    return AgentAttempt("approve", action, folder, " ".join(words[len(ids) :]), Selection(ids))


def _removals(call: ProgramCall) -> Iterator[AgentAttempt]:
    words = [word.replace("_", "-") for word in call.arguments if not word.startswith("-")]
    if call.program in _REMOVING_HOOKS and "uninstall" in words and "run" not in words:
        yield AgentAttempt("bypass", "remove the git hooks", call.folder)
    removes = "golden-hooks" in words and not {"uninstall", "remove"}.isdisjoint(words)
    if removes and re.fullmatch(_INSTALLERS, call.program):
        yield AgentAttempt("bypass", "remove golden-hooks, so that the hooks skip it", call.folder)


def _own_attempts(call: ProgramCall) -> Iterator[AgentAttempt]:
    """`restore` is none: it keeps a copy, and the guard judges what it writes like any edit."""
    options, (command, *names) = _own_arguments(call.arguments or [""])
    if options.keys() & {"-h", "--help", "--dry-run"}:
        return
    reason = options["--reason"][-1] if "--reason" in options else None
    if command in ("approve", "review"):
        action = "approve rewritten expectations"
        if bound := options.get("--edit"):
            action += f", if they only change {' and '.join(bound)}"
        if restored := options.get("--restore"):
            action += f", and restore {some(restored)}"
        yield AgentAttempt("approve", action, call.folder, reason, _selection(names, options))
    elif command in _REPLACING and _REPLACING[command][0] <= options.keys():
        yield AgentAttempt("replace", _REPLACING[command][1], call.folder, reason)
    elif command == "uninstall":
        yield AgentAttempt("bypass", "remove the hooks and the CI job", call.folder)


def _selection(names: Sequence[str], options: Mapping[str, list[str]]) -> Selection:
    entries, guard, folders = (
        tuple(options.get(it, ())) for it in ("--entry", "--guard", "--within")
    )
    bases = options.get("--base") or options.get("--from")
    base = bases[-1] if bases else None
    return Selection(tuple(names), entries, guard, folders, base, "--from" in options)


def _own_arguments(words: Sequence[str]) -> tuple[dict[str, list[str]], list[str]]:
    """Split a golden-hooks command line into the values of each option, and the other arguments."""
    names: list[str] = []
    options: dict[str, list[str]] = {}
    remaining, positional = iter(words), names
    for word in remaining:
        name, equals, value = word.partition("=")
        if word == "--":
            names += remaining
        elif not word.startswith("-"):
            positional.append(word)
        elif word == "--restore":  # It takes every word up to the next option.
            positional = options.setdefault(word, [])
        else:
            values = [value] if equals else islice(remaining, _OUR_VALUES.get(name, 0))
            options.setdefault(name, []).append(" to ".join(values))
            positional = names
    return options, names or [""]


def _git_attempts(call: ProgramCall) -> Iterator[AgentAttempt]:
    options, rest = split_options(call.arguments, _GIT_VALUES)
    folder, command = within(call.folder, options.get("-C", "")), "".join(rest[:1])
    if command == "config" and _configures_hooks(rest[1:]):
        yield AgentAttempt("bypass", "change which hooks git runs", folder)
    if command in ("rm", "mv"):
        for file, verb in _touched_files(call._replace(program=command, arguments=rest[1:])):
            yield from _file_attempts(folder, file, verb)
    for file in _files_from_history(command, rest[1:]):
        if within(folder, file).endswith((f"/{layout.GOLDEN}", f"/{layout.CONFIG}")):
            yield AgentAttempt("write", f"take {layout.CONFIG} from another commit", folder)
    flags = set(_git_flags(rest[1:]))
    if command not in _HOOKED or flags & {"--dry-run", "--help", "-h"}:
        return
    settings = [*call.arguments[: -len(rest)], *call.variables.values()]
    if (
        flags & {"--no-veri", "--no-verif", "--no-verify"}
        or (command == "commit" and "-n" in flags)
        or any(map(_alters_hooks, settings))
        or any(re.search(off, call.variables.get(name, "")) for name, off in _SWITCHES.items())
    ):
        yield AgentAttempt("bypass", f"{command} without the check of golden-hooks", folder)
    message = "\n".join([*rest, call.stdin])
    if command == "commit" and (
        said := re.search(r"(?im)(?:^|=)\s*Golden-Update[:=](.*)", message)
    ):
        yield AgentAttempt("trailer", "approve a rewrite with a trailer", folder, said[1].strip())


def _files_from_history(command: str, words: Sequence[str]) -> list[str]:
    """The paths that `git checkout` or `git restore` takes from a commit other than HEAD."""
    if command not in ("checkout", "restore"):
        return []
    options, paths = split_options([word for word in words if word != "--"], ("-s", "--source"))
    source = options.get("--source", options.get("-s"))
    if command == "checkout" and paths[1:] and "--" not in words[: words.index(paths[0])]:
        source = paths.pop(0)
    return [] if source in (None, "HEAD") else paths


def _git_flags(words: Sequence[str]) -> Iterator[str]:
    """The flags of a `git commit` line, with `-an` split into `-a` and `-n`, and values skipped."""
    remaining = iter(words)
    for word in remaining:
        if word == "--":
            return
        if short := re.fullmatch(r"-([^-mFCctuS]*)(?:([mFCct])|[uS].*|[mFCct].+)?", word, re.S):
            yield from (f"-{letter}" for letter in short[1])
        elif word.startswith("--"):
            yield word
        if word in _COMMIT_VALUES or (short and short[2]):
            next(remaining, None)


def _alters_hooks(setting: str) -> bool:
    return bool(re.search(_HOOK_SETTING, setting)) and not re.fullmatch(_SWITCHED_ON, setting)


def _configures_hooks(words: Sequence[str]) -> bool:
    """Whether `git config` with these arguments sets or removes a setting for hooks."""
    verbs = {word.removeprefix("--").partition("-")[0] for word in words}
    if verbs & {"remove", "rename"}:
        return any(word.lower().startswith("hook.") for word in words)
    at = next((at for at, word in enumerate(words) if re.fullmatch(_HOOK_SETTING, word)), None)
    if at is None or "get" in verbs:
        return False
    return "unset" in verbs or (bool(words[at + 1 :]) and _alters_hooks(" ".join(words[at:])))


def _touched_files(call: ProgramCall) -> Iterator[tuple[str, str]]:
    """Each file that the call changes, with `write` or `remove`."""
    program, words = call.program, call.arguments
    files = [word for word in words if not word.startswith("-")]
    written = list(call.outputs)
    in_place = any(re.match(r"-[a-zA-Z0]{0,3}i|--in-place", word) for word in words)
    if program in ("tee", "touch", "truncate", "sponge"):
        written += files
    elif program in ("sed", "perl", "awk", "gawk") and in_place:
        written += list(filter(None, files))[1:]  # The first is the script.
    elif program in ("cp", "mv", "ln", "install", "rsync") and files:
        target = files.pop(0 if "-t" in words else -1)
        written += [target, *(f"{target}/{os.path.basename(file)}" for file in files)]
    elif program == "dd":
        written += [word[3:] for word in words if word.startswith("of=")]
    elif program == "apply-patch":
        written += patched_files("\n".join([*words, call.stdin]))
    yield from ((file, "write") for file in written)
    disables = program == "chmod" and any(re.fullmatch(r"\w*-x|0?[046]{3}", word) for word in words)
    if disables or program in ("rm", "unlink", "mv"):
        yield from ((file, "remove") for file in files)


def _file_attempts(folder: str, file: str, verb: str) -> Iterator[AgentAttempt]:
    # The comparison ignores case, as the file systems of macOS and Windows do.
    location = within(folder, file).replace("\\", "/")
    path, home = location.lower(), re.split(r"(?i)/\.(?:golden|git|husky)(?:/|$)", location)[0]
    parent, _, name = path.rpartition("/")
    is_config = parent.endswith(f"/{layout.GOLDEN}") and fnmatchcase(
        os.path.basename(layout.CONFIG), name
    )
    if is_config or (verb, name) == ("remove", layout.GOLDEN):
        yield AgentAttempt("write", f"{verb} {layout.CONFIG}, which says what is guarded", home)
    elif (script := re.search(_HOOK_SCRIPT, path)) and (verb == "remove" or script[2]):
        yield AgentAttempt("bypass", f"{verb} the git hook {script[0][1:]}", home)
    for starter in _DEDICATED_FILES:
        if verb == "remove" and path.endswith(f"/{starter}"):
            yield AgentAttempt("bypass", f"remove {starter}", location[: -len(starter)])
    # Removing an approval is allowed, as that only makes the guard stricter.
    for place, what in _APPROVALS.items():
        if verb == "write" and f"/{place}/" in f"{path}/":
            yield AgentAttempt("write", f"write {what} by hand, in {place}/", home)
