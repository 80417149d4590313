"""Apply the flags of `amend` to a baseline's settings."""

from __future__ import annotations

import argparse
from collections.abc import Callable, Iterable, Sequence
from typing import TypeVar

from golden_hooks.baselines.format.meta import Meta
from golden_hooks.baselines.format.pins import amended_pins
from golden_hooks.baselines.output.comparison import Comparison
from golden_hooks.baselines.output.masks import Mask
from golden_hooks.cli import comparing
from golden_hooks.cli.arguments import Parser
from golden_hooks.common.errors import UsageError

Item = TypeVar("Item")
_DROPS = {"input": "GLOB", "mask": "REGEX_OR_NAME", "invariant": "COMMAND", "env": "K"}
_SWITCHES = ("normalize-eol", "strip-ansi", "stderr", "serial")
_VALUES = ("cmd", "file", "dir", "each", "input", "invariant", "masks", "compare", "atol", "rtol")


def add_removals(parser: Parser) -> None:
    for noun, metavar in _DROPS.items():
        parser.add_argument(
            f"--drop-{noun}",
            action="append",
            default=[],
            metavar=metavar,
            help=f"remove this --{noun}; repeatable",
        )
    for switch in _SWITCHES:
        parser.add_argument(f"--no-{switch}", action="store_true", help=f"turn --{switch} off")


class Edits:
    def __init__(self, args: argparse.Namespace) -> None:
        self._args = args
        self._masks = comparing.chosen_masks(args)
        self.names_a_path = bool(args.file or args.dir)
        flags = (
            *(*_VALUES, "env", "inherit-env", "timeout"),
            *(f"drop-{noun}" for noun in _DROPS),
            *(f"{no}{switch}" for switch in _SWITCHES for no in ("", "no-")),
        )
        if all(self._flag(flag) is False or self._flag(flag) in (None, []) for flag in flags):
            raise UsageError("no setting was given", "see golden-hooks amend --help")
        for switch in _SWITCHES:
            if self._flag(switch) and self._flag(f"no-{switch}"):
                raise UsageError(f"--{switch} and --no-{switch} exclude each other", "choose one")

    def applied(self, old: Meta, label: str) -> Meta:
        args = self._args
        meta = self._with_source(old, label)._replace(
            normalize_eol=self._switched("normalize-eol", old.normalize_eol),
            strip_ansi=self._switched("strip-ansi", old.strip_ansi),
            stderr_sha256="" if self._switched("stderr", old.stderr_sha256 is not None) else None,
            serial=self._switched("serial", old.serial),
            inputs=self._edited("input", old.inputs, args.input, str),
            invariants=self._edited("invariant", old.invariants, args.invariant, str),
            masks=self._edited("mask", old.masks, self._masks, _mask_key),
            comparison=self._comparison(old.comparison),
            timeout=args.timeout or old.timeout,
        )
        if meta.mode != "cmd" and meta.stderr_sha256 is not None:
            raise UsageError(f"{label} has no command, so it has no stderr", "use --no-stderr")
        if not meta.runs_commands:
            if args.env or args.timeout or args.serial:
                raise UsageError(
                    f"{label} runs no command", "leave out --env, --timeout and --serial"
                )
            return meta._replace(env={}, plain_terminal=False, timeout=None, serial=False)
        kept = {name: old.env[name] for name in self._edited("env", old.env, (), str)}
        stored = kept if old.runs_commands else None
        return meta._replace(
            env=amended_pins(stored, dict(args.env), inherit=args.inherit_env),
            plain_terminal=(old.plain_terminal or stored is None) and not args.inherit_env,
        )

    def require_droppable(self, metas: Sequence[Meta]) -> None:
        """Refuse a --drop flag whose value none of these baselines holds."""
        held = {
            "input": {glob for meta in metas for glob in meta.inputs},
            "mask": {_mask_key(mask) for meta in metas for mask in meta.masks},
            "invariant": {command for meta in metas for command in meta.invariants},
            "env": {name for meta in metas for name in meta.env},
        }
        for noun, values in held.items():
            for value in getattr(self._args, f"drop_{noun}"):
                if value not in values:
                    fix = f"choose from {', '.join(sorted(values))}" if values else "leave it out"
                    raise UsageError(f"--drop-{noun} '{value}' matches no stored setting", fix)

    def _with_source(self, old: Meta, label: str) -> Meta:
        args = self._args
        if old.family:
            if self.names_a_path:
                raise UsageError(f"{label} is a family, which runs a command", "use --cmd")
            each, command = tuple(args.each) or old.family.each, args.cmd or old.family.command
            return old._replace(family=old.family._replace(each=each, command=command))
        if args.each:
            raise UsageError(f"{label} is not a family", "create one with freeze --each")
        if args.cmd:
            return old._replace(mode="cmd", command=args.cmd, file=None)
        if self.names_a_path:
            mode = "file" if args.file else "dir"
            return old._replace(mode=mode, command=None, file=args.file or args.dir)
        return old

    def _comparison(self, old: Comparison) -> Comparison:
        args = self._args
        given = comparing.chosen_comparison(args)
        if args.compare == "bytes":
            return given
        return Comparison(
            given.mode if args.compare or old.mode == "bytes" else old.mode,
            old.atol if args.atol is None else args.atol,
            old.rtol if args.rtol is None else args.rtol,
        )

    def _edited(
        self, noun: str, old: Iterable[Item], added: Iterable[Item], key: Callable[[Item], object]
    ) -> tuple[Item, ...]:
        items = {key(item): item for item in old}
        for value in getattr(self._args, f"drop_{noun}"):
            items.pop(value, None)
        return tuple((items | {key(item): item for item in added}).values())

    def _switched(self, switch: str, old: bool) -> bool:
        return bool(self._flag(switch)) or (old and not self._flag(f"no-{switch}"))

    def _flag(self, name: str) -> object:
        return getattr(self._args, name.replace("-", "_"))


def _mask_key(mask: Mask) -> str:
    return mask.name or mask.pattern or ""
