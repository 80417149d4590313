"""Run the product in this process, which costs a fraction of starting it."""

import contextlib
import io

from golden_hooks import engine
from golden_hooks.cli.rewind import dispatch
from golden_hooks.git.change import commit_change, select_change
from golden_hooks.git.repository import Repository
from golden_hooks.options import Options
from tests.support import Result


def rewind(folder, *args, code=0):
    out, err = io.StringIO(), io.StringIO()
    with (
        contextlib.chdir(folder.path),
        contextlib.redirect_stdout(out),
        contextlib.redirect_stderr(err),
    ):
        returned = dispatch(["--root", str(folder.path), *args])
    result = Result(args, returned, out.getvalue(), err.getvalue())
    assert code in (None, returned), result.output
    return result


def staged(repo, add=True, everything=False):
    if add:
        repo.git("add", "--all")
    with Repository.discover(repo.path) as opened:
        return engine.verify(select_change(opened, staged=True), Options(everything))


def between(repo, before, after="HEAD"):
    """The change from one commit to another, as a push is judged."""
    with Repository.discover(repo.path) as opened:
        change = commit_change(opened, opened.commit(before), opened.commit(after))
        return engine.verify(change, Options())


def errors(report):
    return [(it.rule, it.path, it.line) for it in report.findings if it.severity == "error"]
