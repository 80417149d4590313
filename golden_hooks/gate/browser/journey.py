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

from golden_hooks.gate.decision import one_line
from golden_hooks.secrets.redaction import Redactor

_WATCH, _CONDITION = "__watch_assert__", "__condition__"
_SHAPE = "def journey(page):"
_ALWAYS_TRUE = ("Locator", "FrameLocator", "LocatorAssertions", "PageAssertions", "generator")


class JourneyError(Exception):
    """The file is not a journey, or one of its assertions cannot fail."""


class _WatchAsserts(ast.NodeTransformer):
    """Wraps each `assert` in a `with` block that sees a failure even if the journey catches it."""

    def visit_Assert(self, node: ast.Assert) -> ast.stmt:
        if not any(isinstance(part, ast.Name) for part in ast.walk(node.test)):
            return node  # `assert True` says nothing about the app.
        if isinstance(node.test, ast.Tuple):
            raise JourneyError(f"the assert on line {node.lineno} tests a tuple; drop its brackets")
        node.test = _guarded(node.test)
        watch = ast.Call(ast.Name(_WATCH, ast.Load()), [ast.Constant(node.lineno)], [])
        return ast.copy_location(ast.With([ast.withitem(watch)], [node]), node)

    def visit_Expr(self, node: ast.Expr) -> ast.stmt:
        match node.value:
            case ast.Call(ast.Name("expect")) | ast.Attribute(ast.Call(ast.Name("expect"))):
                raise JourneyError(
                    f"the expect on line {node.lineno} checks nothing; "
                    "call a matcher, as in expect(...).to_be_visible()"
                )
        return node


def _guarded(test: ast.expr) -> ast.expr:
    """Wrap the condition in a call that rejects values which are always true."""
    if isinstance(test, ast.BoolOp):
        # In `a and b`, check only `b`: `a` may merely test that an object exists.
        guards = test.values[:-1] if isinstance(test.op, ast.And) else []
        test.values = [*guards, *map(_guarded, test.values[len(guards) :])]
        return test
    return ast.copy_location(ast.Call(ast.Name(_CONDITION, ast.Load()), [test], []), test)


def _condition(value: object) -> object:
    """Return the value, or raise JourneyError if it is true whatever the page shows."""
    if inspect.isroutine(value):
        raise JourneyError(f"this assert cannot fail; call {value.__name__}()")
    if (kind := type(value).__name__) in _ALWAYS_TRUE:
        fix = "all(...)" if inspect.isgenerator(value) else "expect(...).to_be_visible()"
        raise JourneyError(f"this assert cannot fail, as a {kind} is always true; use {fix}")
    return value


def follow(path: str, page: object, watch: Callable[[int], AbstractContextManager[None]]) -> object:
    with open(path, "rb") as stream:
        tree = ast.fix_missing_locations(_WatchAsserts().visit(ast.parse(stream.read(), path)))
    module = sys.modules["journey"] = types.ModuleType("journey")
    vars(module).update({"__file__": path, _WATCH: watch, _CONDITION: _condition})
    sys.path[:0] = [os.path.dirname(path), os.getcwd()]
    exec(compile(tree, path, "exec", dont_inherit=True), vars(module))
    journey = getattr(module, "journey", None)
    if not callable(journey):
        raise JourneyError(f"the file has no journey; write: {_SHAPE}")
    if inspect.iscoroutinefunction(journey) or inspect.isgeneratorfunction(journey):
        raise JourneyError("journey(page) must be a plain function, using playwright.sync_api")
    try:
        inspect.signature(journey).bind(page)
    except TypeError:
        raise JourneyError(
            f'a journey is given the page alone, and page.goto("/") opens the app; write: {_SHAPE}'
        ) from None
    return journey(page)


def explain(error: BaseException, path: str) -> tuple[str, int | None]:
    """Return why the journey stopped, and on which line of its file."""
    frames = [at for at in traceback.extract_tb(error.__traceback__) if at.filename == path]
    name = os.path.relpath(path).replace(os.sep, "/")
    if not frames:
        return _describe(error, name, None), None
    line = frames[-1].lineno
    return _describe(error, f"{name}:{line}", frames[-1].line), line


def project_traceback(error: BaseException) -> str:
    """Format the traceback without the frames of the gate and of Playwright."""
    report = traceback.TracebackException.from_exception(error)
    ours = (os.path.dirname(__file__), sysconfig.get_path("purelib"), f"{os.sep}playwright{os.sep}")
    report.stack[:] = [at for at in report.stack if not any(part in at.filename for part in ours)]
    return "".join(report.format(chain=False))


def _describe(error: BaseException, place: str, source: str | None) -> str:
    # Cut the call log from Playwright's message. journey.log has it.
    message = Redactor().text(str(error)).partition("Call log:")[0]
    words = one_line("; ".join(map(str.strip, message.strip().split("\n"))))
    if isinstance(error, AssertionError):
        return f"an assertion failed at {place}: {words or source}"
    if isinstance(error, SystemExit):
        return f"the journey exited at {place}, before its end"
    if isinstance(error, JourneyError):
        return f"{place}: {words}"
    # Playwright's own advice, to use its async API, would lead astray.
    own_browser = "inside the asyncio loop" in words
    if own_browser or (isinstance(error, NameError) and error.name == "page"):
        return f"{place}: the gate starts the browser and hands over its page; write: {_SHAPE}"
    return f"the journey failed at {place}: {type(error).__name__}: {words}"
