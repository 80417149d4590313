"""List the programs that a shell script would start.

This follows `cd`, variables, `sh -c`, and launchers such as `env` and `uv run`.
"""

from __future__ import annotations

import os
import re
from collections.abc import Iterator, Sequence
from itertools import takewhile
from typing import NamedTuple

from golden_hooks.hosts.agents.shell import Script, SimpleCommand, parse_script


class ProgramCall(NamedTuple):
    program: str
    """The program's base name; empty if the command is only a redirection."""
    arguments: list[str]
    folder: str
    variables: dict[str, str]
    """The variables that the script itself has set."""
    outputs: list[str]
    stdin: str


_UV_VALUES = (
    "--from --with -w --with-editable --with-requirements --python -p --index --index-url"
    " --default-index --extra --group --package --project --directory --env-file"
)
# Launchers (commands that start another program), each with its options that take a value.
_LAUNCHERS = {
    **dict.fromkeys(("!", "{", "if", "then", "elif", "else", "while", "until", "do"), ""),
    **dict.fromkeys(("command", "builtin", "nohup", "setsid", "stdbuf", "bunx"), ""),
    **dict.fromkeys(("poetry run", "pdm run", "hatch run", "pipenv run", "rye run"), ""),
    **dict.fromkeys(("pnpm exec", "npm exec", "yarn run", "bundle exec", "mise exec"), ""),
    **dict.fromkeys(("uvx", "uv run", "uv tool run"), _UV_VALUES),
    **dict.fromkeys(("conda run", "mamba run", "micromamba run"), "-n --name -p --prefix"),
    "env": "-u --unset -C --chdir",
    "exec": "-a",
    "nice": "-n",
    "npx": "-p --package",
    "pipx run": "--spec --python --pip-args",
    "pixi run": "-e --environment",
    "sudo": "-u -g -D",
    "time": "-f -o",
    "timeout": "-s -k --signal --kill-after",
    "xargs": "-I -n -P -L -d -a -s -E",
}
_FOLDER_OPTIONS = ("-C", "--chdir", "--directory", "-D")
_SHELLS = ("sh", "bash", "zsh", "dash", "ksh", "fish", "pwsh", "powershell")
# Options whose value is a script, by program.
_SCRIPT_OPTIONS = {
    **dict.fromkeys(("script", "su", "flock"), "-[a-z]*c|--command"),
    "nix-shell": "--run|--command",
    "git": "-x|--exec",
}
# Programs that often get a command line as text to print or search for, and do not run it.
_READERS = ("echo", "printf", "grep", "egrep", "rg", "ag", "man", "which", "type", "git", "gh")
_ASSIGNMENT = re.compile(r"([A-Za-z_]\w*)=(.*)", re.DOTALL)
_LONGEST_VALUE = 4096


def program_calls(script: str, folder: str) -> Iterator[ProgramCall]:
    return _Shell(folder, {}).run(parse_script(script))


def split_options(words: Sequence[str], valued: Sequence[str]) -> tuple[dict[str, str], list[str]]:
    """Split off the leading options. Those named in `valued` take the next word as their value."""
    options, at = {}, 0
    while at < len(words) and words[at].startswith("-"):
        name, equals, value = words[at].partition("=")
        at += 1
        if name in valued and not equals:
            value, at = "".join(words[at : at + 1]), at + 1
        options[name] = value
    return options, list(words[at:])


def within(folder: str, path: str) -> str:
    return os.path.normpath(os.path.join(folder, os.path.expanduser(path)))


class _Shell:
    def __init__(self, folder: str, variables: dict[str, str]) -> None:
        self._folder = folder
        self._variables = dict(variables)

    def run(self, script: Script) -> Iterator[ProgramCall]:
        for item in script:
            if isinstance(item, list):
                yield from _Shell(self._folder, self._variables).run(item)
            else:
                yield from self._command(item)

    def _command(self, command: SimpleCommand) -> Iterator[ProgramCall]:
        words, outputs = (
            list(map(self._expand, part)) for part in (command.words, command.outputs)
        )
        call = _launched(
            ProgramCall("", words, self._folder, dict(self._variables), outputs, _input(command))
        )
        if call.program in ("cd", "pushd"):
            _, places = split_options(call.arguments, ())
            self._folder = within(self._folder, places[0] if places else "~")
        elif call.program in ("", "export", "declare"):
            assigned = filter(None, map(_ASSIGNMENT.fullmatch, call.arguments))
            self._variables = call.variables | {match[1]: match[2] for match in assigned}
        elif call.program == "unset":
            self._variables = {k: v for k, v in self._variables.items() if k not in call.arguments}
        yield call
        yield from _Shell(call.folder, call.variables).run(_inner_script(call))

    def _expand(self, word: str) -> str:
        def value(match: re.Match[str]) -> str:
            return self._variables.get(match[1] or match[2], match[0])[:_LONGEST_VALUE]

        return re.sub(r"\$(?:(\w+)|\{(\w+)\})", value, word)


def _input(command: SimpleCommand) -> str:
    if command.stdin or not (source := command.piped_from):
        return command.stdin
    if source.words[:1] in (["echo"], ["printf"]):
        return " ".join(split_options(source.words[1:], ())[1])
    return source.stdin if source.words == ["cat"] else ""


def _launched(call: ProgramCall) -> ProgramCall:
    """Strip leading assignments and launchers from `arguments`, to find the real program."""
    words, folder = call.arguments, call.folder
    while words:
        if assignments := list(takewhile(_ASSIGNMENT.fullmatch, words)):
            call.variables.update(word.partition("=")[::2] for word in assignments)
            words = words[len(assignments) :]
            continue
        first, *words = words
        program = _program_name(first)
        if " " in program:  # From `$COMMAND` or `env -S`, which split it.
            words = [*first.split(), *words]
            continue
        if re.fullmatch(r"python[\d.]*|pypy3?|py", program):
            options, rest = split_options(words, ("-X", "-W"))
            modules = filter(None, (re.match(r"-[A-Za-z]*?m(.*)", name) for name in options))
            if "-c" not in options:
                words = [*(module[1] for module in modules if module[1]), *rest]
                continue
        valued = _UV_VALUES.split() if program == "uv" else []
        options, rest = split_options(words, valued) if valued else ({}, words)
        names = (" ".join([program, *rest[:length]]) for length in range(3))
        if (launcher := next((name for name in names if name in _LAUNCHERS), None)) is None:
            return call._replace(program=program, arguments=words, folder=folder)
        more, words = split_options(rest[launcher.count(" ") :], _LAUNCHERS[launcher].split())
        options |= more
        folder = within(
            folder, next((options[name] for name in _FOLDER_OPTIONS if name in options), "")
        )
        if launcher == "command" and options.keys() & {"-v", "-V"}:
            break
        words = words[1:] if launcher == "timeout" else words
    return call._replace(arguments=[])


def _program_name(word: str) -> str:
    """Get NAME from `.venv/bin/NAME`, `NAME.exe`, `NAME@1.0`, `NAME==1.0` or `$(which NAME)`."""
    if looked_up := re.fullmatch(r"(?:\$\(|`)(?:which|command -v) (\S+)[)`]", word):
        word = looked_up[1]
    name = re.split(r"[/\\]", word)[-1]
    return re.sub(r"(\.exe|[@=].*)$", "", name).replace("_", "-")


def _inner_script(call: ProgramCall) -> Script:
    """The script that the call runs in turn, as with `sh -c`, `eval` or `find -exec`."""
    words = call.arguments
    if call.program == "eval":
        return parse_script(" ".join(words))
    if call.program == "find":
        starts = (at + 1 for at, word in enumerate(words) if word in ("-exec", "-execdir"))
        return [SimpleCommand(words[start:]) for start in starts]
    if call.program not in _SHELLS:
        return _option_scripts(call) or _wrapped_command(call)
    options, rest = split_options(words, ("-o", "-O", "-eo", "-euo", "-euxo", "--rcfile"))
    if any(re.fullmatch(r"-[a-z]*c[a-z]*|-Command", option) for option in options):
        return parse_script("".join(rest[:1]))
    return [] if rest else parse_script(call.stdin)


def _option_scripts(call: ProgramCall) -> Script:
    """The scripts passed as an option's value, as in `git rebase --exec SCRIPT`."""
    if not (option := _SCRIPT_OPTIONS.get(call.program)):
        return []
    given = (re.fullmatch(rf"(?s)(?:{option})(?:=(.*))?", word) for word in call.arguments)
    return [
        parse_script(found[1] or following)
        for found, following in zip(given, [*call.arguments[1:], ""], strict=False)
        if found
    ]


def _wrapped_command(call: ProgramCall) -> Script:
    """Look for a command among an unknown program's arguments, in case it is a launcher."""
    if call.program in (*_READERS, "golden-hooks"):
        return []
    # Without `--reason`, "golden-hooks" is more likely the name of a package or a test.
    has_reason = any(word.partition("=")[0] == "--reason" for word in call.arguments)
    starts = ("git", *_SHELLS, *["golden-hooks"] * has_reason)
    names = list(map(_program_name, call.arguments))
    for at, name in enumerate(names):
        # The first may be the value of an option, as in `--from golden-hooks golden-hooks`.
        if name in starts and name not in names[at + 1 : at + 2]:
            return [SimpleCommand(call.arguments[at:])]
    return []
