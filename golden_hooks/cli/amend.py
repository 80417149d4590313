"""Change the settings of baselines or families, and approve that with a reason.

Settings that are not named stay. --input, --mask, --named-mask, --invariant, --env and --writes add
to the stored ones, and the --drop flags remove one. It shows what the new settings hide.
"""

from __future__ import annotations

import argparse
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import TypeVar

from golden_hooks.baselines.amend import Amendment
from golden_hooks.baselines.faults import Damage
from golden_hooks.baselines.format.family import with_next_revision
from golden_hooks.baselines.format.meta import Meta
from golden_hooks.baselines.format.pins import pins_with
from golden_hooks.baselines.format.store import Baseline
from golden_hooks.baselines.freeze import (
    permit_source,
    require_inputs,
    require_usable,
    with_stored_source,
)
from golden_hooks.baselines.locate import (
    ChosenFamily,
    Project,
    chosen_families,
    inputs_of,
    open_project,
)
from golden_hooks.baselines.output.masks import Mask
from golden_hooks.baselines.output.modes import Comparison
from golden_hooks.baselines.plans import BaselinePlan
from golden_hooks.cli import capture_flags, freeze, rewriting
from golden_hooks.cli.arguments import Parser, add_dry_run
from golden_hooks.cli.console import say
from golden_hooks.common import environment, layout
from golden_hooks.common.errors import UsageError
from golden_hooks.common.text import shell_word
from golden_hooks.git.change import work_tree_change
from golden_hooks.guard.approve.pending import uncommitted_result

EXAMPLE = """\
golden-hooks amend log --named-mask timestamp --reason 'lines now start with the time'
golden-hooks amend scenes --atol 1e-3 --dry-run
golden-hooks amend report --drop-input '*.py' --input 'src/**' --reason 'the code moved'"""

Item = TypeVar("Item")
_DROPS = {
    "input": "GLOB",
    "mask": "REGEX_OR_NAME",
    "invariant": "COMMAND",
    "env": "K",
    "tolerance": "PLACE",
    "writes": "GLOB",
}
_SWITCHES = (
    "normalize-eol",
    "strip-ansi",
    "stderr",
    "serial",
    "stdin",
    "args",
    "variant",
    "only-if",
)
_VALUES = ("cmd", "file", "dir", "each", "input", "invariant", "masks", "compare", "atol", "rtol")


def configure(parser: Parser) -> None:
    parser.add_argument("names", nargs="+", metavar="NAME", help="a baseline, or a family")
    freeze.add_settings(parser, needs_source=False)
    add_removals(parser)
    parser.add_argument(
        "--update", action="store_true", help="also take in changes that the settings do not cause"
    )
    parser.add_argument(
        "--force", action="store_true", help="store even a new failure, or overwrite an oracle"
    )
    add_dry_run(parser)


def run(args: argparse.Namespace) -> int:
    with open_project() as project:
        given = SettingFlags(args, project)
        if args.reason is None and project.repo is not None and not args.dry_run:
            raise UsageError("amend needs a reason", "add --reason TEXT, or try it with --dry-run")
        rewriting.require_approvable(project, args.reason)
        metas = {baseline: baseline.meta_or_damage() for baseline in project.select(args.names)}
        families = list(chosen_families(project, metas))
        plan = BaselinePlan(project, freeze.capture_options(args))
        singles = _singles(project, plan, metas, given, args.allow_outside)
        if plan.errors:
            return rewriting.refuse_plan(plan)
        reshaped = [(chosen, *_reshaped(project, chosen, given, args)) for chosen in families]
        given.require_droppable([meta for meta in metas.values() if isinstance(meta, Meta)])
        plan.amend(singles, update=args.update)
        for chosen, settings, inputs in reshaped:
            plan.reshape(chosen, settings, inputs, update=args.update)
        if capture_flags.given_tolerances(args):
            plan.require_used_tolerances()
        if plan.errors:
            return rewriting.refuse_plan(plan)
        if not args.update:
            _require_approved_outputs(project, plan)
        rewriting.report_plan(
            plan, plan.changing() if args.dry_run else plan.carry_out(), "AMENDED"
        )
        if args.dry_run:
            say("This was a dry run: nothing was written.")
            return 0
        for baseline, _, settings in singles if args.allow_outside else ():
            permit_source(project, baseline, settings)
        touched = [draft.baseline for draft in (*plan.rewritten, *plan.added)]
        rewriting.declare(project, [*touched, *plan.dropped], args.reason)
    return 0


def _require_approved_outputs(project: Project, plan: BaselinePlan) -> None:
    """Refuse to amend a baseline whose output has a rewrite that is not approved yet.

    The marker covers the whole baseline, so it would approve that rewrite with this reason too.
    """
    if (repo := project.repo) is None:
        return
    amended = {repo.relative(baseline.folder): baseline for baseline in plan.changing()}
    for rewrite in uncommitted_result(work_tree_change(repo), ()).refused:
        file = layout.baseline_file(rewrite.address.path)
        if file and file.inner != layout.META and (baseline := amended.get(file.folder)):
            raise UsageError(
                f"the output of {baseline.label} was rewritten, and that is not approved yet",
                f"add --update, or first run: {environment.program()} review",
            )


def _singles(
    project: Project,
    plan: BaselinePlan,
    metas: Mapping[Baseline, Meta | Damage],
    given: SettingFlags,
    allow_outside: bool,
) -> list[Amendment]:
    """The amendments of the baselines that are in no family."""
    amendments = []
    for baseline, old in metas.items():
        if isinstance(old, Damage):
            plan.errors.append((baseline, old))
        elif old.family is None:
            new = given.applied(old, baseline)
            if given.names_a_path:
                new = with_stored_source(project, new, allow_outside, baseline.home)
            if new.inputs != old.inputs:
                require_inputs(project, baseline.home, new)
            amendments.append(Amendment(baseline, old, new))
    return amendments


def _reshaped(
    project: Project, chosen: ChosenFamily, given: SettingFlags, args: argparse.Namespace
) -> tuple[Meta, list[str]]:
    """A family's new settings, and its inputs under them."""
    itself, family, names = chosen
    if not chosen.is_whole:
        raise UsageError(
            f"{min(names)} shares its settings with its family", f"amend {itself.label} instead"
        )
    settings = with_next_revision(given.applied(family.settings, itself), family)
    require_usable(project, itself.home, settings)
    inputs = inputs_of(project, itself.home, settings)
    gaps = family.gaps(inputs, settings)
    if (gaps.unpinned or gaps.orphans) and not (args.each or args.update):
        raise UsageError(
            f"inputs of the family {itself.label} were added or removed",
            f"add --update, or first run: {environment.program()} check "
            f"{shell_word(itself.label)} --update",
        )
    return settings, inputs


def add_removals(parser: Parser) -> None:
    for noun, metavar in _DROPS.items():
        parser.add_argument(
            f"--drop-{noun}",
            action="append",
            default=[],
            metavar=metavar,
            help=f"remove this {noun}; repeatable",
        )
    for switch in _SWITCHES:
        parser.add_argument(f"--no-{switch}", action="store_true", help=f"turn --{switch} off")


class SettingFlags:
    """The settings given on the command line, which can be applied to stored ones."""

    def __init__(self, args: argparse.Namespace, project: Project) -> None:
        self._project = project
        self._args = args
        self._masks = capture_flags.chosen_masks(args)
        self.names_a_path = bool(args.file or args.dir)
        flags = (
            *(*_VALUES, "env", "inherit-env", "timeout", "writes", "local-tolerances"),
            *(f"drop-{noun}" for noun in _DROPS),
            *(f"{no}{switch}" for switch in _SWITCHES for no in ("", "no-")),
        )
        if all(self._flag(flag) is False or self._flag(flag) in (None, [], ()) for flag in flags):
            raise UsageError("no setting was given", "see golden-hooks amend --help")
        for switch in _SWITCHES:
            if self._flag(switch) and self._flag(f"no-{switch}"):
                raise UsageError(f"--{switch} and --no-{switch} exclude each other", "choose one")

    def applied(self, old: Meta, baseline: Baseline) -> Meta:
        """The settings `old` of a baseline or family, with the flags applied."""
        args, label = self._args, baseline.label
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
        meta = self._with_command_settings(meta, baseline)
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
            env=pins_with(dict(args.env), inherit=args.inherit_env, stored=stored),
            plain_terminal=(old.plain_terminal or stored is None) and not args.inherit_env,
        )

    def require_droppable(self, metas: Sequence[Meta]) -> None:
        """Refuse a --drop flag whose value none of these baselines holds."""
        held = {
            "input": {glob for meta in metas for glob in meta.inputs},
            "mask": {_mask_key(mask) for meta in metas for mask in meta.masks},
            "invariant": {command for meta in metas for command in meta.invariants},
            "tolerance": {one.place for meta in metas for one in meta.comparison.local},
            "writes": {glob for meta in metas for glob in meta.writes},
            "env": {name for meta in metas for name in meta.env},
        }
        for noun, values in held.items():
            for value in getattr(self._args, f"drop_{noun}"):
                if value not in values:
                    fix = f"choose from {', '.join(sorted(values))}" if values else "leave it out"
                    raise UsageError(f"--drop-{noun} '{value}' matches no stored setting", fix)

    def _with_command_settings(self, old: Meta, baseline: Baseline) -> Meta:
        """Apply the flags that only a baseline with a command can have."""
        args = self._args
        meta = old._replace(
            writes=self._edited("writes", old.writes, args.writes, str),
            arguments=None if args.no_args else args.args or old.arguments,
            variant=None if args.no_variant else args.variant or old.variant,
            only_if=None if args.no_only_if else args.only_if or old.only_if,
        )
        if args.no_stdin:
            meta = meta._replace(stdin=None, stdin_text=None)
        meta = freeze.with_stdin(self._project, meta, args.stdin, baseline.home)
        if meta.arguments and not meta.family:
            raise UsageError(f"{baseline.label} is not a family", "leave out --args")
        if meta.mode != "cmd" and any(
            (meta.writes, meta.stdin, meta.stdin_text, meta.variant, meta.only_if)
        ):
            raise UsageError(
                f"{baseline.label} has no command, which --writes, --stdin, --variant "
                "and --only-if need",
                "add --cmd, or remove those settings",
            )
        return meta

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
            return old._replace(mode="cmd", command=args.cmd, file=None, generated=False)
        if self.names_a_path:
            mode = "file" if args.file else "dir"
            return old._replace(mode=mode, command=None, file=args.file or args.dir)
        return old

    def _comparison(self, old: Comparison) -> Comparison:
        local = self._edited("tolerance", old.local, (), lambda one: one.place)
        return capture_flags.chosen_comparison(self._args, old._replace(local=local))

    def _edited(
        self, noun: str, old: Iterable[Item], added: Iterable[Item], key: Callable[[Item], object]
    ) -> tuple[Item, ...]:
        """A list setting without its `--drop-NOUN` values, and with the added ones."""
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
