"""Create or extend `.golden/config.toml` for `init`, keeping its comments and layout."""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import tomli
import tomlkit
from tomlkit.exceptions import TOMLKitError

from golden_hooks.common import layout
from golden_hooks.common.environment import program
from golden_hooks.common.globs import escape, regex_of, rooted
from golden_hooks.common.text import counted, some, visible
from golden_hooks.config import Config, GuardSettings, disk_config, parse_config
from golden_hooks.config.presets import PRESETS
from golden_hooks.git.branches.main_lines import default_branch_name
from golden_hooks.git.repository import Repository
from golden_hooks.git.snapshot import Snapshot
from golden_hooks.git.worktree import current_ref
from golden_hooks.guard.scope import GuardedFiles
from golden_hooks.setup.discovery.gaps import GuardGaps, guarded_among, mistaken_sources
from golden_hooks.setup.discovery.inline_count import has_inline
from golden_hooks.setup.discovery.suggestions import Suggestion
from golden_hooks.setup.plan import SetupPlan

Ask = Callable[[str], str]
"""Shows a question on the terminal and returns the line typed."""
_NEW_CONFIG = """\
# Rewriting or deleting a guarded file needs an update marker: golden-hooks approve --help
# Baselines in .golden/ and ledgers in .rewind/ are always guarded.
{main_lines}
[guard]
presets = []  # other tools' snapshot layouts
paths = []  # further globs, as in .gitignore
inline = true  # also the snapshots that are written in test code
drafts = true  # a branch may edit its own new snapshots without a marker
"""
_ANSWERS = {"": "yes", "y": "yes", "yes": "yes", "n": "no", "no": "no", "never": "never"}
_LISTED = 20
Additions = Mapping[str, bool | list[str]]
"""New values by key. A list is appended to the existing list."""
OFFERS = {
    "inline": "guards the snapshots that are written in test code",
    "drafts": "lets a branch edit its own new snapshots without a marker",
    "main_lines": "names the branches that work is merged into",
}
"""The recommended settings, each with what it does."""
_LONG_LIVED = ("main", "master", "trunk", "develop")
_SERIES = re.compile(r"((?:releases?|stable|maint|maintenance|support)[/-])v?\d[^/]*")
_WIDTH = 100


def plan_config(plan: SetupPlan, *, suggested: bool = False, ask: Ask | None = None) -> Config:
    """Plan the edit of the config, and return the config as it will be afterwards."""
    config = disk_config(plan.repo)
    old = plan.read(layout.CONFIG)
    offers = offered_settings(plan.repo, config, old or "")
    gains_inline = "inline" in offers and (suggested or old is None)
    gaps = GuardGaps(plan.repo, config.guard._replace(inline=config.guard.inline or gains_inline))
    answers = _decide(gaps.suggestions, suggested, ask)
    lists = {
        "presets": list(gaps.presets),
        "paths": [suggestion.glob for suggestion in answers["yes"]],
        "exclude": [f"/{escape(path)}" for path in mistaken_sources(gaps.files, gaps.presets)],
        "dismissed": [suggestion.glob for suggestion in answers["never"]],
    }
    additions = (offers if suggested and old is not None else {}) | {
        key: items for key, items in lists.items() if items
    }
    text = with_additions(_new_config(offers) if old is None else old, additions)
    if text is None:
        plan.kept.append(layout.CONFIG)
        plan.advice.append(
            f"{layout.CONFIG} cannot be edited safely, and is unchanged. Add these settings to it, "
            f"appending to the lists that it has:\n{as_lines(additions)}"
        )
    elif old is None or additions:
        plan.write(layout.CONFIG, text, _summary(additions, answers["yes"], gains_inline))
        config = parse_config(text.encode())
    else:
        plan.kept.append(layout.CONFIG)
    if text is not None and answers["yes"]:
        plan.advice.append(_listing("Added to `paths`:", answers["yes"]))
    _advise_on_gaps(plan, gaps, config.guard, answers["no"])
    if additions or old is None:
        _advise_marker(plan)
    return config


def guarded_globs(settings: GuardSettings) -> list[str]:
    """The files that formatters must not touch, as lines for a top-level ignore file."""
    presets = [glob for name in settings.presets for glob in PRESETS[name].snapshots]
    # The presets come last, so that a `!` line from `paths` does not exclude their files.
    own = [f"{layout.GOLDEN}/", f"{layout.LEDGER}/"]
    return [*map(rooted, settings.paths), *dict.fromkeys([*presets, *own])]


def guarded_regex(settings: GuardSettings) -> str:
    """The files of `guarded_globs`, as a regular expression for pre-commit's `exclude`."""
    return regex_of(guarded_globs(settings))


def offered_settings(repo: Repository, config: Config, text: str) -> dict[str, bool | list[str]]:
    """The recommended settings that the config lacks. Setting one to any value ends the offer."""
    written = tomli.loads(text)
    values: dict[str, bool | list[str]] = {"inline": True, "drafts": True}
    if lines := _main_lines(repo, config):
        values["main_lines"] = lines
    return {key: value for key, value in values.items() if key not in _table(written, key)}


def with_additions(text: str, additions: Additions) -> str | None:
    """Add the settings to a config's text. None if the edit would change anything else."""
    wanted = tomli.loads(text)
    for key, value in additions.items():
        table = _table(wanted, key)
        table[key] = [*table.get(key, ()), *value] if isinstance(value, list) else value
    try:
        document = tomlkit.parse(text)
        if tomlkit.dumps(document) != text:
            return None
        for key, value in additions.items():
            _add(_table(document, key), key, value)
        edited = tomlkit.dumps(document)
        return edited if _without_empty(tomli.loads(edited)) == _without_empty(wanted) else None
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


def _summary(additions: Additions, taken: Sequence[Suggestion], inline: bool) -> str:
    guarded = []
    if isinstance(presets := additions.get("presets"), list):
        guarded.append(f"the snapshots of {', '.join(presets)}")
    if taken:
        guarded.append(f"{counted(sum(len(each.paths) for each in taken), 'file')} by `paths`")
    if inline:
        guarded.append("inline snapshots")
    parts = [f"guards {' and '.join(guarded)}"] if guarded else []
    if others := [key for key in additions if key not in ("presets", "paths", "inline")]:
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
            + f"\nOr put each glob in `paths` or `dismissed`, under [guard] in {layout.CONFIG}."
        )
    if guarded_among(gaps.files, settings) or _has_baselines(plan.repo):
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


def _has_baselines(repo: Repository) -> bool:
    own = Snapshot.of_index(repo).containing(f"{layout.GOLDEN}/")
    return any(layout.baseline_file(path) for path, _ in own)


def _advise_marker(plan: SetupPlan) -> None:
    if plan.repo.head and Snapshot.of_commit(plan.repo, plan.repo.head).entry(layout.CONFIG):
        command = f"{program()} approve {layout.CONFIG} --reason 'Update what is guarded'"
        plan.advice.append(
            f"The config is itself guarded, so changing it needs a marker. Run:\n{command}"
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


def _without_empty(document: dict[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in document.items() if value != {}}


def _add(table: Any, key: str, value: bool | list[str]) -> None:
    if isinstance(value, bool):
        table[key] = value
        return
    if key not in table:
        table[key] = []
    was_empty = table[key].as_string() == "[]"
    table[key].extend(value)
    if was_empty and len(table[key].as_string()) > _WIDTH - 20:
        table[key].multiline(True)
