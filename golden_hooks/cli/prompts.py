"""Ask the user for a choice or a reason. Each function raises EOFError if no answer comes."""

from __future__ import annotations

import sys
from collections.abc import Sequence
from typing import NamedTuple

from golden_hooks.cli.console import say
from golden_hooks.common import system
from golden_hooks.common.errors import UsageError
from golden_hooks.common.text import visible
from golden_hooks.guard.approve.record import require_reason

_END_OF_INPUT = ("", "\x04", "\x1a")


class Answer(NamedTuple):
    word: str
    """Its first letter is its key."""
    label: str
    meaning: str


def ask(answers: Sequence[Answer]) -> str:
    """The word of the chosen answer. A terminal needs one key, and a pipe gives a line."""
    prompt = f"{', '.join(answer.label for answer in answers)}, [?] help? "
    while True:
        typed = (_key(prompt) if sys.stdin.isatty() else _line(prompt)).strip().lower()
        for answer in answers:
            if typed in (answer.word, answer.word[0]):
                return answer.word
        for answer in answers if typed else ():
            say(f"  {answer.word[0]}  {answer.word}: {answer.meaning}")


def ask_reason(last: str = "") -> str:
    """An empty answer repeats the last reason."""
    prompt = f"Reason [{visible(last)}]: " if last else "Reason: "
    while True:
        try:
            return require_reason(_line(prompt) or last)
        except UsageError:
            say("Reviewers need a reason, in your own words.")


def _line(prompt: str) -> str:
    try:
        return input(prompt)
    except EOFError:
        say()
        raise


def _key(prompt: str) -> str:
    key = system.read_key(lambda: print(prompt, end="", flush=True))
    say(key if key.isprintable() else "")
    if key in _END_OF_INPUT:
        raise EOFError
    return key
