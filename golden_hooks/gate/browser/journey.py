"""Load a journey's file and call it, watching each of its `assert` statements."""

from __future__ import annotations

import ast
import inspect
import os
import sys
import sysconfig
import traceback
import types
from collections.abc import Callable
from contextlib import AbstractContextManager

from golden_hooks.gate.checks import gist

_WATCH = "__watch_assert__"


class JourneyError(Exception):
    """The file is not a journey."""


class _WatchAsserts(ast.NodeTransformer):
    """Puts each `assert` in a `with` block, which sees it fail even if the journey catches that."""

    def visit_Assert(self, node: ast.Assert) -> ast.stmt:
        if not any(isinstance(part, ast.Name) for part in ast.walk(node.test)):
            return node  # `assert True` says nothing about the app.
        watch = ast.Call(ast.Name(_WATCH, ast.Load()), [ast.Constant(node.lineno)], [])
        return ast.copy_location(ast.With([ast.withitem(watch)], [node]), node)


def follow(path: str, page: object, watch: Callable[[int], AbstractContextManager[None]]) -> object:
    with open(path, "rb") as stream:
        tree = ast.fix_missing_locations(_WatchAsserts().visit(ast.parse(stream.read(), path)))
    module = sys.modules["journey"] = types.ModuleType("journey")
    vars(module).update({"__file__": path, _WATCH: watch})
    sys.path[:0] = [os.path.dirname(path), os.getcwd()]
    exec(compile(tree, path, "exec", dont_inherit=True), vars(module))
    journey = getattr(module, "journey", None)
    if not callable(journey):
        raise JourneyError("the file has no journey; write: def journey(page):")
    if inspect.iscoroutinefunction(journey) or inspect.isgeneratorfunction(journey):
        raise JourneyError("journey(page) must be a plain function, using playwright.sync_api")
    return journey(page)


def explain(error: BaseException, path: str) -> tuple[str, int | None]:
    """Why the journey stopped, and on which of its lines."""
    frames = [at for at in traceback.extract_tb(error.__traceback__) if at.filename == path]
    name = os.path.relpath(path).replace(os.sep, "/")
    if not frames:
        return _describe(error, name, None), None
    line = frames[-1].lineno
    return _describe(error, f"{name}:{line}", frames[-1].line), line


def project_traceback(error: BaseException) -> str:
    """Without the frames of the gate and of Playwright, which would bury the journey's."""
    report = traceback.TracebackException.from_exception(error)
    ours = (os.path.dirname(__file__), sysconfig.get_path("purelib"), f"{os.sep}playwright{os.sep}")
    report.stack[:] = [at for at in report.stack if not any(part in at.filename for part in ours)]
    return "".join(report.format(chain=False))


def _describe(error: BaseException, place: str, source: str | None) -> str:
    # Playwright's messages go on with a log, which journey.log has.
    words = gist(
        "; ".join(map(str.strip, str(error).partition("Call log:")[0].strip().split("\n")))
    )
    if isinstance(error, AssertionError):
        return f"an assertion failed at {place}: {words or source}"
    if isinstance(error, SystemExit):
        return f"the journey exited at {place}, before its end"
    if isinstance(error, JourneyError):
        return f"{place}: {words}"
    return f"the journey failed at {place}: {type(error).__name__}: {words}"
