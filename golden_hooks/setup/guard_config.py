"""Create or extend `.golden/config.toml` for `init`, keeping its comments and layout."""

from __future__ import annotations

import re
from collections.abc import Callable, Collection, Mapping, Sequence
from typing import Any

import tomli
import tomlkit
from tomlkit.exceptions import TOMLKitError

from golden_hooks.common import layout
from golden_hooks.common.environment import program
from golden_hooks.common.globs import PathList, escape, rooted
from golden_hooks.common.text import counted, some, visible
from golden_hooks.config import Config, GuardSettings, disk_config, parse_config
from golden_hooks.config.presets import DEFAULT_PRESETS, PRESETS
from golden_hooks.git.branches.main_lines import default_branch_name
from golden_hooks.git.repository import Repository
from golden_hooks.git.snapshot import Snapshot
from golden_hooks.git.worktree import current_ref
from golden_hooks.guard.scope import GuardedFiles, has_baselines
from golden_hooks.setup.discovery.gaps import GuardGaps, guarded_among, mistaken_sources
from golden_hooks.setup.discovery.inline_count import has_inline
from golden_hooks.setup.discovery.suggestions import Suggestion
from golden_hooks.setup.plan import SetupPlan

Ask = Callable[[str], str]
"""Shows a question on the terminal and returns the line typed."""
_NEW_CONFIG = """\
# Rewriting or deleting a guarded file needs an update marker: golden-hooks approve --help
{main_lines}
# Inline snapshots and the usual snapshot layouts are guarded as soon as their files appear.
# `presets` and `paths` add to that; `exclude` and `inline = false` take away.
[guard]
drafts = true  # a branch may edit its own new snapshots without a marker
"""
_ANSWERS = {"": "yes", "y": "yes", "yes": "yes", "n": "no", "no": "no", "never": "never"}
_LISTED = 20
_WIDENING = ("presets", "paths", "sections")
Additions = Mapping[str, bool | list[Any]]
"""New values by key. A list is appended to the existing list."""
OFFERS = {
    "drafts": "lets a branch edit its own new snapshots without a marker",
    "main_lines": "names the branches that work is merged into",
}
"""The recommended settings, each with what it does."""
_LONG_LIVED = ("main", "master", "trunk", "develop")
_SERIES = re.compile(r"((?:releases?|stable|maint|maintenance|support)[/-])v?\d[^/]*")
_WIDTH = 100


def plan_config(
    plan: SetupPlan, *, suggested: bool = False, ask: Ask | None = None, advises: bool = True
) -> Config:
    """Plan the edit of the config, and return the config as it will be afterwards.

    Without `advises`, it does not look for what stays unguarded.
    """
    config = disk_config(plan.repo)
    old = plan.read(layout.CONFIG)
    offers = offered_settings(plan.repo, config, old or "")
    gains_defaults = not config.guard.by_default
    gaps = GuardGaps(plan.repo, config.guard)
    answers = _decide(gaps.suggestions, suggested, ask)
    lists: dict[str, list[Any]] = {
        "presets": list(gaps.presets),
        "paths": [suggestion.glob for suggestion in answers["yes"] if not suggestion.format],
        "exclude": [f"/{escape(path)}" for path in mistaken_sources(gaps.files, gaps.presets)],
        "dismissed": [suggestion.glob for suggestion in answers["never"]],
        "sections": _sections(answers["yes"]),
    }
    additions = (offers if suggested and old is not None else {}) | {
        key: items for key, items in lists.items() if items
    }
    text = with_additions(_new_config(offers) if old is None else old, additions)
    if text is None:
        plan.kept.append(layout.CONFIG)
        plan.advice.append(
            f"{layout.CONFIG} cannot be edited safely, and is unchanged. Add these settings to it, "
            f"appending to the lists that it has:\n{as_lines(additions) or '[guard]'}"
        )
    elif gains_defaults or additions:
        by_default = gaps.guarded if gains_defaults else None
        plan.write(layout.CONFIG, text, _summary(additions, answers["yes"], by_default))
        config = parse_config(text.encode())
    else:
        plan.kept.append(layout.CONFIG)
    if text is not None and answers["yes"]:
        plan.advice.append(_listing("Added to the guard:", answers["yes"]))
    if advises:
        _advise_on_gaps(plan, gaps, config.guard, answers["no"])
    if additions.keys() - {*_WIDENING}:
        _advise_marker(plan)
    return config


def guarded_globs(settings: GuardSettings, guarded: PathList) -> list[str]:
    """The files that formatters must not touch, as lines for a top-level ignore file.

    Of the many globs that apply by default, only those that match a `guarded` file are listed.
    """
    defaults = (glob for name in DEFAULT_PRESETS for glob in PRESETS[name].by_default)
    presets = [glob for name in settings.presets for glob in PRESETS[name].snapshots]
    presets += filter(guarded.matching, defaults if settings.by_default else ())
    # The presets come last, so that a `!` line from `paths` does not exclude their files.
    own = [f"{layout.GOLDEN}/", f"{layout.LEDGER}/"]
    return [*map(rooted, settings.paths), *dict.fromkeys([*presets, *own])]


def offered_settings(repo: Repository, config: Config, text: str) -> dict[str, bool | list[str]]:
    """The recommended settings that the config lacks. Setting one to any value ends the offer."""
    written = tomli.loads(text)
    values: dict[str, bool | list[str]] = {"drafts": True}
    if lines := _main_lines(repo, config):
        values["main_lines"] = lines
    return {key: value for key, value in values.items() if key not in _table(written, key)}


def with_additions(text: str, additions: Additions) -> str | None:
    """Add `[guard]` and these settings to a config. None if that would change anything else."""
    wanted = tomli.loads(text)
    wanted.setdefault("guard", {})
    for key, value in additions.items():
        table = _table(wanted, key)
        table[key] = [*table.get(key, ()), *value] if isinstance(value, list) else value
    try:
        document = tomlkit.parse(text)
        if tomlkit.dumps(document) != text:
            return None
        for key, value in additions.items():
            _add(_table(document, key), key, value)
        document.setdefault("guard", {})
        edited = tomlkit.dumps(document)
        return edited if tomli.loads(edited) == wanted else None
    except (TOMLKitError, ValueError):
        return None


def as_lines(additions: Additions) -> str:
    """The additions as TOML, for a person to merge into the config."""
    document: dict[str, Any] = {}
    for key, value in additions.items():
        _table(document, key)[key] = value
    return tomlkit.dumps(document).strip()


def _new_config(offers: Additions) -> str:
    if "main_lines" not in offers:
        return _NEW_CONFIG.format(main_lines="")
    line = as_lines({"main_lines": offers["main_lines"]})
    return _NEW_CONFIG.format(main_lines=f"\n{line}  # the branches that work is merged into\n")


def _decide(
    suggestions: Sequence[Suggestion], take_all: bool, ask: Ask | None
) -> dict[str, list[Suggestion]]:
    """Sort the suggestions by the user's answer: yes, no or never."""
    answers: dict[str, list[Suggestion]] = {"yes": [], "no": [], "never": []}
    for suggestion in suggestions:
        answer = "yes" if take_all else None if ask else "no"
        question = (
            f"Likely expected outputs: {visible(str(suggestion))}\n"
            f"  such as {visible(some(sorted(suggestion.paths), limit=2))}\n"
            "Guard them? [Y/n/never] "
        )
        while answer is None and ask:
            answer = _ANSWERS.get(ask(question).strip().lower())
            question = "Answer y, n, or never to not be asked again: "
        answers[answer or "no"].append(suggestion)
    return answers


def _sections(suggestions: Sequence[Suggestion]) -> list[dict[str, object]]:
    formats = dict.fromkeys(each.format for each in suggestions if each.format)
    return [
        {"paths": [each.glob for each in suggestions if each.format == name], "format": name}
        for name in formats
    ]


def _summary(
    additions: Additions, taken: Sequence[Suggestion], by_default: Collection[str] | None
) -> str:
    guarded = []
    if by_default is not None:
        found = f" ({counted(len(by_default), 'file')} so far)"
        guarded.append(f"inline snapshots and the usual snapshot layouts{found}")
    if isinstance(presets := additions.get("presets"), list):
        guarded.append(f"the snapshots of {', '.join(presets)}")
    for key, is_section in (("paths", False), ("sections", True)):
        if files := sum(len(each.paths) for each in taken if bool(each.format) == is_section):
            guarded.append(f"{counted(files, 'file')} by `{key}`")
    parts = [f"guards {' and '.join(guarded)}"] if guarded else []
    if others := [key for key in additions if key not in _WIDENING]:
        parts.append(f"sets {', '.join(others)}")
    return "; ".join(parts)


def _listing(heading: str, suggestions: Sequence[Suggestion]) -> str:
    lines = [f"  {visible(str(suggestion))}" for suggestion in suggestions]
    return f"{heading}\n" + some(lines, "\n", limit=_LISTED)


def _advise_on_gaps(
    plan: SetupPlan, gaps: GuardGaps, settings: GuardSettings, left: Sequence[Suggestion]
) -> None:
    """Tell the user what `init` leaves unguarded."""
    if waiting := gaps.untracked_presets():
        plan.advice.append(
            f"Snapshots in the layout of {', '.join(waiting)} are untracked, and so not guarded. "
            "Stage them and run init again."
        )
    if left:
        plan.advice.append(
            _listing("These look like expected outputs, and are NOT guarded:", left)
            + f"\nTo guard them all, run: {program()} init --suggested"
            + f"\nOr put each glob in `paths`, a section or `dismissed`, in {layout.CONFIG}."
        )
    if settings.sections or guarded_among(gaps.files, settings):
        return
    if has_baselines(Snapshot.of_index(plan.repo)):
        return
    sources = filter(GuardedFiles(settings).covers_inline, gaps.files.paths)
    if found := has_inline(plan.repo.top, sources):
        plan.advice.append(f"Only inline snapshots are guarded. `{program()} doctor` counts them.")
    else:
        inline = ", apart from any inline snapshots" if found is None else ""
        plan.advice.append(
            f"Nothing is guarded yet{inline}. Name your expected outputs in `paths` of "
            f"{layout.CONFIG}, or record one with: {program()} freeze"
        )


def _advise_marker(plan: SetupPlan) -> None:
    if plan.repo.head and Snapshot.of_commit(plan.repo, plan.repo.head).entry(layout.CONFIG):
        command = f"{program()} approve {layout.CONFIG} --reason 'Update what is guarded'"
        plan.advice.append(
            f"The config is itself guarded, and these settings need a marker. Run:\n{command}"
        )


def _main_lines(repo: Repository, config: Config) -> list[str]:
    """The default branch, and the remote branches with names such as `develop` or `release/1`."""
    default = default_branch_name(repo, config)
    if not (default or repo.head):  # No branch exists before the first commit.
        default = (current_ref(repo) or "").removeprefix("refs/heads/")
    published = sorted({branch.name for branch in repo.branches.listed if branch.remote})
    series = [f"{match[1]}*" for name in published if (match := _SERIES.fullmatch(name))]
    lasting = [name for name in published if name in _LONG_LIVED]
    return list(dict.fromkeys([default, *lasting, *series])) if default else []


def _table(document: Any, key: str) -> Any:
    """The TOML table in which a setting belongs."""
    return document if key == "main_lines" else document.setdefault("guard", {})


def _add(table: Any, key: str, value: bool | list[Any]) -> None:
    if isinstance(value, bool):
        table[key] = value
        return
    if key == "sections":
        sections = table.setdefault(key, tomlkit.aot())
        for section in value:
            sections.append(section)
        return
    if key not in table:
        table[key] = []
    was_empty = table[key].as_string() == "[]"
    table[key].extend(value)
    if was_empty and len(table[key].as_string()) > _WIDTH - 20:
        table[key].multiline(True)
