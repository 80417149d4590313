"""The flags that say how a command's output is captured, masked and compared.

`freeze`, `amend` and `compare` share them. Each `add_` function declares some flags, and the
matching `chosen_` function validates their parsed values.
"""

from __future__ import annotations

import argparse
import math

from golden_hooks.baselines.format.pins import is_variable, pins_with
from golden_hooks.baselines.output.masks import NAMED, Mask, compiled
from golden_hooks.baselines.output.modes import MODES, Comparison
from golden_hooks.cli.arguments import Parser
from golden_hooks.common.errors import UsageError


def add_normalization(parser: Parser) -> None:
    """Add the flags that normalise line ends and terminal codes."""
    parser.add_argument("--normalize-eol", action="store_true", help="turn CRLF into LF")
    parser.add_argument("--strip-ansi", action="store_true", help="remove colour and cursor codes")


def add_masks(parser: Parser) -> None:
    # All three flags append to one list, because each --why belongs to the mask before it.
    parser.add_argument(
        "--mask",
        dest="masks",
        action="append",
        default=[],
        type=Mask,
        metavar="REGEX",
        help="hide what matches; repeatable, each with a --why",
    )
    parser.add_argument(
        "--named-mask",
        dest="masks",
        action="append",
        type=_named_mask,
        metavar="NAME",
        help=f"hide one of {', '.join(NAMED)}; repeatable",
    )
    parser.add_argument(
        "--why", dest="masks", action="append", metavar="TEXT", help="why that text varies"
    )


def chosen_masks(args: argparse.Namespace) -> tuple[Mask, ...]:
    masks: list[Mask] = []
    for item in args.masks:
        if isinstance(item, Mask):
            masks.append(item)
        elif masks and not masks[-1].why:
            masks[-1] = masks[-1]._replace(why=item.strip())
        else:
            raise UsageError("--why belongs to a mask", "put one right after each --mask")
    for mask in masks:
        if mask.name is None:
            if not mask.why:
                raise UsageError(
                    f"the mask {mask.label} has no reason", "follow it with --why TEXT"
                )
            if mask.pattern in NAMED:
                raise UsageError(
                    f"--mask {mask.pattern} would hide only that word",
                    f"use --named-mask {mask.pattern}, or write it as '(?:{mask.pattern})'",
                )
            compiled(mask.pattern or "")
    return tuple(dict.fromkeys(mask._replace(why=mask.why or "built in") for mask in masks))


def add_comparison(parser: Parser) -> None:
    parser.add_argument(
        "--compare",
        choices=MODES,
        help="how outputs are compared (default: bytes; numbers if a tolerance is given)",
    )
    parser.add_argument("--atol", type=_amount, metavar="X", help="absolute tolerance")
    parser.add_argument(
        "--rtol", type=_amount, metavar="X", help="tolerance relative to the expected"
    )


def chosen_comparison(args: argparse.Namespace) -> Comparison:
    tolerant = args.atol is not None or args.rtol is not None
    if tolerant and args.compare == "bytes":
        raise UsageError("bytes have no tolerance", "use --compare numbers or --compare json")
    mode = args.compare or ("numbers" if tolerant else "bytes")
    return Comparison(mode, args.atol or 0.0, args.rtol or 0.0)


def add_pins(parser: Parser) -> None:
    parser.add_argument(
        "--env",
        action="append",
        default=[],
        type=_variable,
        metavar="K=V",
        help="pin this environment variable too; repeatable",
    )
    parser.add_argument(
        "--inherit-env",
        action="store_true",
        help="do not pin the time zone, locale, terminal and hash seed",
    )


def chosen_pins(args: argparse.Namespace) -> dict[str, str]:
    return pins_with(dict(args.env), inherit=args.inherit_env)


def add_timeout(parser: Parser) -> None:
    """Add `--timeout`. Its value is None unless it is given."""
    parser.add_argument(
        "--timeout",
        type=_seconds,
        metavar="SECONDS",
        help="end a command, with all that it started, after this long (default: 600)",
    )


def filled(text: str) -> str:
    """An argparse type for text that must not be blank."""
    if not text.strip():
        raise argparse.ArgumentTypeError("it must not be empty")
    return text


def _named_mask(name: str) -> Mask:
    if name not in NAMED:
        raise argparse.ArgumentTypeError(f"'{name}' is not one of {', '.join(NAMED)}")
    return Mask(name=name)


def _amount(text: str) -> float:
    try:
        value = float(text)
    except ValueError:
        value = math.nan
    if not 0 <= value < 1e308:
        raise argparse.ArgumentTypeError(f"'{text}' is not a finite number, 0 or more")
    return value


def _seconds(text: str) -> float:
    if not (value := _amount(text)):
        raise argparse.ArgumentTypeError("it must be above 0")
    return int(value) if value.is_integer() else value


def _variable(text: str) -> tuple[str, str]:
    name, equals, value = text.partition("=")
    if not (equals and is_variable(name, value)):
        raise argparse.ArgumentTypeError(f"'{text}' is not of the form NAME=VALUE")
    return name, value
