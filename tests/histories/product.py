"""The product as a user meets it: the hook, the range check, and the command line."""

import contextlib
import io
import shlex
import signal

from golden_hooks import engine
from golden_hooks.cli.main import main
from golden_hooks.common.environment import program
from golden_hooks.git.change import select_change
from golden_hooks.git.repository import Repository
from golden_hooks.options import Options


def verify(clone, base=None, head=None, message=None):
    """The findings on the index, or on `base...head`. With a message, as the commit-msg hook."""
    with Repository.discover(clone.path) as repo:
        change = select_change(repo, staged=base is None, base=base, head=head)
        return engine.verify(change, Options(only=("markers",), message=message)).findings


def errors(findings):
    return [finding for finding in findings if finding.severity == "error"]


def sides(finding):
    """The old and the new text that a finding shows."""
    delta = finding.delta
    return [(side or b"").decode() for side in ((delta.old, delta.new) if delta else (None, None))]


def run(clone, *words):
    """Run `golden-hooks` in this process. Returns its exit code and what it printed."""
    printed = io.TextIOWrapper(io.BytesIO(), write_through=True)
    on_termination = signal.getsignal(signal.SIGTERM)
    with (
        contextlib.chdir(clone.path),
        contextlib.redirect_stdout(printed),
        contextlib.redirect_stderr(printed),
    ):
        code = main(words)
    signal.signal(signal.SIGTERM, on_termination)  # A pool ends its workers with that signal.
    return code, printed.buffer.getvalue().decode().strip()


def printed_command(hint, reason):
    """The arguments of a hint's first `approve` command, which is `--again` if that applies."""
    lines = (line for line in (hint or "").split("\n") if line.startswith(program()))
    words = shlex.split(next(lines, "").removeprefix(program()))
    return tuple(reason if word == "WHY IT CHANGED" else word for word in words)
