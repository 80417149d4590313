"""The flags that say how a command's output is captured, masked and compared.

`freeze`, `amend` and `compare` share them. Each `add_` function declares some flags, and the
matching `chosen_` function validates their parsed values.
"""

from __future__ import annotations

import argparse
import math
from typing import Any

from golden_hooks.baselines.format.pins import is_variable, pins_with
from golden_hooks.baselines.output.masks import NAMED, Mask, compiled
from golden_hooks.baselines.output.modes import MODES, Comparison, LocalTolerance
from golden_hooks.baselines.output.places import is_path, is_place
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


def add_comparison(parser: Parser, *, for_baseline: bool = False) -> None:
    """A baseline also has `jsonl`, and tolerances for one column or JSON path."""
    parser.add_argument(
        "--compare",
        choices=[mode for mode in MODES if for_baseline or mode != "jsonl"],
        help="how outputs are compared (default: bytes; numbers if a tolerance is given)",
    )
    parser.set_defaults(local_tolerances=())
    for flag, text in (
        ("--atol", "absolute tolerance"),
        ("--rtol", "tolerance relative to the expected"),
    ):
        if for_baseline:
            text += "; PLACE is a column or a JSON path; repeatable"
            parser.add_argument(
                flag, action=_Tolerance, type=_placed_amount, metavar="[PLACE=]X", help=text
            )
        else:
            parser.add_argument(flag, type=_amount, metavar="X", help=text)


class _Tolerance(argparse.Action):
    """Stores a general tolerance as usual, and adds any other to `local_tolerances`."""

    def __call__(
        self, _: object, args: argparse.Namespace, value: Any, flag: object = None
    ) -> None:
        place, amount = value
        if place:
            args.local_tolerances = (*args.local_tolerances, (place, self.dest, amount))
        else:
            setattr(args, self.dest, amount)


def given_tolerances(args: argparse.Namespace) -> list[tuple[str, str, float]]:
    """Each as its place, `atol` or `rtol`, and the amount. A general one has no place."""
    general = [("", "atol", args.atol), ("", "rtol", args.rtol)]
    return [given for given in (*general, *args.local_tolerances) if given[2] is not None]


def chosen_comparison(args: argparse.Namespace, old: Comparison | None = None) -> Comparison:
    """The comparison that the flags ask for. What they do not name stays as in `old`."""
    given = given_tolerances(args)
    if given and args.compare == "bytes":
        raise UsageError("bytes have no tolerance", "use --compare numbers or --compare json")
    if old is None or args.compare == "bytes":
        old = Comparison()
    mode = args.compare or old.mode
    if given and mode == "bytes":
        mode = "json" if any(is_path(place) for place, _, _ in given) else "numbers"
    known = {one.place: one for one in (LocalTolerance("", old.atol, old.rtol), *old.local)}
    for place, kind, amount in given:
        own = known.get(place, LocalTolerance(place))
        known[place] = own._replace(atol=amount) if kind == "atol" else own._replace(rtol=amount)
    general, *local = sorted(known.values())
    return Comparison(mode, general.atol, general.rtol, tuple(local))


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


def _placed_amount(text: str) -> tuple[str, float]:
    place, equals, amount = text.rpartition("=")
    if equals and not is_place(place):
        raise argparse.ArgumentTypeError(f"'{place}' is neither a column nor a path like $.a[*].b")
    return place.strip(), _amount(amount)


def _seconds(text: str) -> float:
    if not (value := _amount(text)):
        raise argparse.ArgumentTypeError("it must be above 0")
    return int(value) if value.is_integer() else value


def _variable(text: str) -> tuple[str, str]:
    name, equals, value = text.partition("=")
    if not (equals and is_variable(name, value)):
        raise argparse.ArgumentTypeError(f"'{text}' is not of the form NAME=VALUE")
    return name, value
