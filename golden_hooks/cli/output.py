"""`--format` and `--output`: send a report where it was asked for."""

from __future__ import annotations

import argparse
import contextlib
import importlib
import os
import sys
from collections.abc import Callable, Iterator

from golden_hooks.cli.arguments import Parser
from golden_hooks.cli.console import for_log, show
from golden_hooks.cli.progress import shown_progress
from golden_hooks.common.errors import GoldenHooksError
from golden_hooks.common.files import write_atomically
from golden_hooks.findings import Report
from golden_hooks.report.formats.text import report_lines
from golden_hooks.report.verdict import Verdict, not_judged

FORMATS = ("text", "json", "github", "markdown", "sarif", "junit", "gitlab", "html")
"""Each is a module of `report.formats` with a function `render`, imported only when chosen."""
_KEPT_AS_FILES = ("json", "markdown", "sarif", "junit", "gitlab")
"""CI masks secrets only in its log. The page redacts itself."""


def add_format(parser: Parser) -> None:
    parser.add_argument(
        "--format", choices=FORMATS, default="text", help="how to write the report (default: text)"
    )
    parser.add_argument(
        "--output", metavar="FILE", help="write the report to FILE, and print it as text"
    )


def deliver(
    args: argparse.Namespace, judge: Callable[[], Report | Verdict], *, echo: bool = True
) -> int:
    """Call `judge`, write its report in the chosen format, and return the exit code.

    `judge` returns a Verdict instead of a Report to add JSON keys, a headline or its own exit code.
    With `echo`, a report that goes to a file is also printed as text.
    """
    path = None if args.output in ("-", "/dev/stdout", "/dev/fd/1") else args.output
    with reporting_failure(args.format, path), shown_progress():
        result = judge()
    verdict = result if isinstance(result, Verdict) else Verdict(result)
    verdict = verdict._replace(report=printable(verdict.report))
    if path and echo and verdict.report.findings:
        from golden_hooks.report.digest.overview import digested  # A clean run needs none.

        verdict = digested(verdict)
    try:
        if path:
            _save(path, _rendered(args.format, verdict))
    finally:
        if echo or not path:
            _print("text" if path else args.format, verdict)
    return verdict.code


def printable(report: Report) -> Report:
    """The report without known secrets in its reasons."""
    if not any(finding.justification for finding in report.findings):
        return report
    from golden_hooks.report.redaction import with_redacted_reasons  # Slow to import.

    return with_redacted_reasons(report)


@contextlib.contextmanager
def reporting_failure(format_name: str, path: str | None = None) -> Iterator[None]:
    """If the block raises, write a report of the error, and then let the error propagate.

    Otherwise a program that reads the report would find nothing, or an earlier run's pass.
    """
    try:
        yield
    except (GoldenHooksError, OSError) as error:
        with contextlib.suppress(GoldenHooksError, OSError):
            if path:
                _save(path, _rendered(format_name, not_judged(error)))
            elif format_name != "text":
                _print(format_name, not_judged(error))
        raise


def _rendered(name: str, verdict: Verdict) -> str:
    if name in _KEPT_AS_FILES and verdict.report.findings:
        from golden_hooks.report.redaction import with_redacted_output  # Slow to import.

        verdict = with_redacted_output(verdict)
    return str(importlib.import_module(f"golden_hooks.report.formats.{name}").render(verdict))


def _print(name: str, verdict: Verdict) -> None:
    if name == "text":
        # A report without findings is one line, which is not worth importing rich for.
        show(report_lines(verdict), colour=bool(verdict.report.findings))
        if verdict.offer:
            from golden_hooks.report.offer import log_ending

            print(log_ending(verdict), end="")
        return
    (print_markdown if name == "markdown" else _print_utf8)(_rendered(name, verdict))


def print_markdown(text: str) -> None:
    _print_utf8(for_log(text))


def _print_utf8(text: str) -> None:
    sys.stdout.flush()
    # These formats are UTF-8 whatever the terminal's encoding.
    sys.stdout.buffer.write(text.encode())


def _save(path: str, text: str) -> None:
    if _is_stream(path):
        with open(path, "ab") as stream:
            stream.write(text.encode())
    else:
        write_atomically(path, text.encode())


def _is_stream(path: str) -> bool:
    """Whether to append to `path`, as to a pipe or a device, instead of replacing it.

    A symbolic link is replaced and never followed, except for those like /dev/stderr.
    """
    if os.path.islink(path):
        return os.path.dirname(os.path.abspath(path)) in ("/dev", "/dev/fd")
    return os.path.exists(path) and not os.path.isfile(path)
