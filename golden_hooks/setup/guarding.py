"""Plan the config with which `init` guards a repository's expected outputs."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from golden_hooks.common import layout
from golden_hooks.common.environment import program
from golden_hooks.common.globs import PathList, escape, regex_of, rooted
from golden_hooks.common.text import counted, some, visible
from golden_hooks.config import Config, GuardSettings, disk_config, parse_config
from golden_hooks.config.presets import PRESETS
from golden_hooks.git.repository import Repository
from golden_hooks.git.snapshot import Snapshot
from golden_hooks.guard.scope import GuardedFiles
from golden_hooks.setup import settings as editing
from golden_hooks.setup.discovery.gaps import GuardGaps, guarded_among
from golden_hooks.setup.discovery.gaps import project_files as project_files
from golden_hooks.setup.discovery.inline_count import has_inline
from golden_hooks.setup.discovery.layouts import mistaken_sources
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


def plan_config(plan: SetupPlan, *, suggested: bool = False, ask: Ask | None = None) -> Config:
    """Plan the edit of the config, and return the settings as they will be."""
    config = disk_config(plan.repo)
    old = plan.read(layout.CONFIG)
    offers = editing.offered_settings(plan.repo, config, old or "")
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
    text = editing.with_additions(_new_config(offers) if old is None else old, additions)
    if text is None:
        plan.kept.append(layout.CONFIG)
        plan.advice.append(
            f"{layout.CONFIG} cannot be edited safely, and is unchanged. Add these settings to it, "
            f"appending to the lists that it has:\n{editing.as_lines(additions)}"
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
    """What formatters must leave alone, as the lines of an ignore file at the top."""
    presets = [glob for name in settings.presets for glob in PRESETS[name].snapshots]
    # The presets come last, because a `!` among `paths` does not narrow them.
    own = [f"{layout.GOLDEN}/", f"{layout.LEDGER}/"]
    return [*map(rooted, settings.paths), *dict.fromkeys([*presets, *own])]


def guarded_regex(settings: GuardSettings) -> str:
    """The same files as a regular expression to search a path with, as pre-commit does."""
    return regex_of(guarded_globs(settings))


def guarded_paths(repo: Repository, settings: GuardSettings) -> list[str]:
    """The project's files that presets and `paths` guard."""
    return sorted(guarded_among(PathList(project_files(repo)), settings))


def _new_config(offers: editing.Additions) -> str:
    if "main_lines" not in offers:
        return _NEW_CONFIG.format(main_lines="")
    line = editing.as_lines({"main_lines": offers["main_lines"]})
    return _NEW_CONFIG.format(main_lines=f"\n{line}  # the branches that work is merged into\n")


def _decide(
    suggestions: Sequence[Suggestion], take_all: bool, ask: Ask | None
) -> dict[str, list[Suggestion]]:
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


def _summary(additions: editing.Additions, taken: Sequence[Suggestion], inline: bool) -> str:
    guarded = []
    if isinstance(presets := additions.get("presets"), list):
        guarded.append(f"the snapshots of {', '.join(presets)}")
    if taken:
        guarded.append(f"{counted(sum(len(it.paths) for it in taken), 'file')} by `paths`")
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
