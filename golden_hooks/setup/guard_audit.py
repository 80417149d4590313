"""`doctor`'s checks of what the config guards, and what it misses."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from functools import cached_property

from golden_hooks.common import layout
from golden_hooks.common.environment import program
from golden_hooks.common.errors import ConfigError
from golden_hooks.common.globs import PathList, escape
from golden_hooks.common.text import counted, file_text, some
from golden_hooks.config import Config, GuardSettings, names
from golden_hooks.expectations.inline.table import Readers
from golden_hooks.findings import Finding
from golden_hooks.git import worktree
from golden_hooks.git.change import work_tree_change
from golden_hooks.git.repository import Repository
from golden_hooks.git.snapshot import Snapshot
from golden_hooks.git.worktree import ignoring_rules
from golden_hooks.guard.scope import (
    GuardedFiles,
    is_foreign,
    own_globs,
    unmatched_globs,
    unmatched_presets,
)
from golden_hooks.guard.sections import require_sound_pattern
from golden_hooks.guard.succession import unchecked
from golden_hooks.guard.update_flags.files import kind_of
from golden_hooks.guard.update_flags.search import standing_flags
from golden_hooks.guard.verify import stray_config
from golden_hooks.setup.discovery.gaps import GuardGaps, guarded_among
from golden_hooks.setup.discovery.inline_count import InlineCount, count_inline
from golden_hooks.setup.discovery.unasserted import unasserted_snapshots
from golden_hooks.setup.guard_config import OFFERS, as_lines, offered_settings

_SCOPE = "looked only for known layouts, names and formats: other expected outputs may exist"
_FUTURE_FILES = (
    f"{layout.UPDATES}/2030-01-01-reason-00000000.json",
    f"{layout.ACCEPTED}/2030-01-01-reason-00000000.json",
    f"{layout.GOLDEN}/new/{layout.OUTPUT}",
    f"{layout.GOLDEN}/new/{layout.META}",
)


class GuardAudit:
    def __init__(self, repo: Repository, config: Config) -> None:
        self._repo = repo
        self._settings = config.guard
        self._reach = GuardedFiles(config.guard)
        self._change = work_tree_change(repo)
        self._files = self._change.after
        self._config = config
        self._gaps = GuardGaps(repo, config.guard)
        self._entries = dict(self._files.starting_with())
        foreign = guarded_among(PathList(filter(is_foreign, self._entries)), config.guard)
        self.guarded = [
            path
            for path in self._entries
            if path in foreign or (not is_foreign(path) and self._is_guarded(path))
        ]

    def counts(self) -> tuple[str, ...]:
        """Notes that count what is guarded and what is not."""
        gaps = self._gaps
        likely = sum(map(len, gaps.presets.values()))
        kinds: Counter[str] = Counter()
        for suggestion in gaps.suggestions:
            if suggestion.format:
                kinds[suggestion.evidence[0]] += len(suggestion.paths)
            else:
                likely += len(suggestion.paths)
        likely += 0 if self._settings.by_default else len(gaps.guarded)
        guarded = [counted(len(self.guarded), "file")]
        left = [counted(likely, "likely expected output")] if likely else []
        left += (f"{kind} in {counted(files, 'file')}" for kind, files in kinds.items())
        census, skipped = self._inline
        held = self._guarded_inline
        if held:
            guarded.append(counted(held, "inline snapshot"))
        if census.total > held:
            others = [path for path in census.counts if not self._reach.covers_inline(path)]
            places = some(
                sorted({f"*.{names.suffix(p)}" if names.suffix(p) else p for p in others})
            )
            left.append(f"{counted(census.total - held, 'inline snapshot')} (in {places})")
        if gaps.dismissed:
            left.append(counted(len(gaps.dismissed), "dismissed file"))
        if ignored := [path for path in self._ignored if is_foreign(path)]:
            left.append(f"what git ignores in guarded places ({some(ignored, limit=1)})")
        notes = [f"{' and '.join(guarded)} guarded"]
        notes += [f"not guarded: {', '.join(left)}"] if left else []
        if uncounted := skipped + len(census.unreadable):
            notes.append(f"inline snapshots not counted in {counted(uncounted, 'source file')}")
        if unread := len(gaps.sections.unread):
            notes.append(f"{counted(unread, 'file')} not searched for examples and directives")
        return (*notes, _SCOPE)

    def globs(self) -> Iterator[Finding]:
        """Report globs that match nothing, and expected outputs that no glob covers."""
        for label in unmatched_presets(self._settings.presets, [self._files]):
            hint = "Remove it, unless its first snapshot is yet to come."
            yield Finding.of(
                "guard-unmatched", layout.CONFIG, f"{label} matches no file", hint=hint
            )
        for label in unmatched_globs(own_globs(self._settings), [self._files]):
            message = f"{label} matches no file"
            yield Finding.of(
                "guard-unmatched", layout.CONFIG, message, hint="Correct it.", special=True
            )
        yield from self._broken_patterns()
        yield from self._unguarded_outputs()
        yield from self._unguarded_targets()
        yield from self._offers()
        yield from (stray_config(path) for path, _ in self._files.containing(f"/{layout.CONFIG}"))
        staged = Snapshot.of_index(self._repo).entry(layout.CONFIG)
        if self._settings != GuardSettings() and staged != self._files.entry(layout.CONFIG):
            message = "these settings are off until the file is staged: hooks read it from git"
            hint = f"Run: git add {layout.CONFIG}"
            yield Finding.of("guard-incomplete", layout.CONFIG, message, hint=hint)
        if not (self.guarded or self._guarded_inline):
            hint = f"Name your snapshots in {layout.CONFIG}."
            yield Finding.of("guard-incomplete", "", "nothing is guarded yet", hint=hint)

    def ignore_rules(self) -> Iterator[Finding]:
        """Report .gitignore rules that would keep guarded files or markers out of commits."""
        # Teams deliberately ignore other tools' temporary files beside their snapshots. So a rule
        # is reported only if it matches a committed file, or one that golden-hooks writes.
        own = [path for path in self._ignored if not is_foreign(path)]
        rules = ignoring_rules(self._repo, [*own, *self.guarded, *_FUTURE_FILES])
        for rule, path in {rule: path for path, rule in reversed(rules.items())}.items():
            message = f"the ignore rule '{rule.pattern}' keeps files such as {path} out of commits"
            hint = "Narrow it, or add an exception with `!`."
            yield Finding.of("baseline-ignored", rule.source, message, line=rule.line, hint=hint)

    def update_flags(self) -> Iterator[Finding]:
        """Report the test scripts and CI jobs that rewrite snapshots instead of checking them."""
        paths = (path for path in self._entries if kind_of(path) and not self._reach.excludes(path))
        return (flag.finding for flag in standing_flags(self._files, paths))

    def dropped_assertions(self) -> Iterator[Finding]:
        """Report the snapshots whose tests no longer compare with them."""
        return unchecked.findings(unasserted_snapshots(self._files, self.guarded))

    @cached_property
    def _inline(self) -> InlineCount:
        # A file that is guarded whole counts as one file, whatever snapshots it holds.
        whole = set(self.guarded)
        paths = (
            path for path, entry in self._entries.items() if entry.is_file and path not in whole
        )
        sections = self._reach.readers
        return count_inline(self._repo.top, paths, lambda p: Readers(True, sections(p).sections))

    @property
    def _guarded_inline(self) -> int:
        counts = self._inline.census.counts
        return sum(counts[path] for path in filter(self._reach.covers_inline, counts))

    @cached_property
    def _ignored(self) -> list[str]:
        return list(filter(self._is_hidden, worktree.ignored_paths(self._repo)))

    def _broken_patterns(self) -> Iterator[Finding]:
        for section in (section for section in self._settings.sections if section.pattern):
            try:
                require_sound_pattern(section, self._change)
            except ConfigError as error:
                message = error.cause.removeprefix(f"{layout.CONFIG}: ")
                yield Finding.of(
                    "guard-unmatched", layout.CONFIG, message, hint="Correct it.", special=True
                )

    def _unguarded_outputs(self) -> Iterator[Finding]:
        hint = f"Run: {program()} init"
        if not self._settings.by_default and (paths := self._gaps.guarded):
            message = f"snapshots are not guarded without a [guard] table: {_sample(paths)}"
            yield Finding.of("guard-incomplete", layout.CONFIG, message, hint=hint)
        for name, paths in self._gaps.presets.items():
            message = f"snapshots in the layout of '{name}' are not guarded: {_sample(paths)}"
            yield Finding.of("guard-incomplete", layout.CONFIG, message, hint=hint)
        for suggestion in self._gaps.suggestions:
            place = "a section" if suggestion.format else "`paths`"
            yield Finding.of(
                "guard-incomplete",
                layout.CONFIG,
                f"likely expected outputs are not guarded: {suggestion}",
                hint=f"Put it in {place} or `dismissed`, or run: {program()} init --suggested",
                details={"glob": suggestion.glob, "files": len(suggestion.paths)},
            )

    def _offers(self) -> Iterator[Finding]:
        """Report the recommended settings that the config does not mention."""
        if (data := self._files.read(layout.CONFIG)) is None:
            return
        for key, value in offered_settings(self._repo, self._config, file_text(data)).items():
            message = f"`{as_lines({key: value}).splitlines()[-1]}` is not set: it {OFFERS[key]}"
            hint = f"Give it any value, or run: {program()} init --suggested"
            yield _notice(layout.CONFIG, message, hint)

    def _unguarded_targets(self) -> Iterator[Finding]:
        """Report symbolic links and submodules through which tests read unguarded outputs."""
        for path in filter(is_foreign, self._files.links_and_submodules()):
            is_held = self._reach.covers(path) or self._reach.covers_folder(path)
            if not (is_held or self._looks_like_outputs(path)):
                continue
            target = self._files.link_target(path)
            if target is not None and not all(map(self._is_guarded, self._files_at(target))):
                message = f"it is a link to {target}, which is not guarded"
                hint = f"Add the target to `paths` in {layout.CONFIG}."
                yield Finding.of("guard-incomplete", path, message, hint=hint)
            elif target is None and is_held:
                message = "it is a submodule: moving it needs a marker, but its files are not read"
                yield _notice(path, message, "Run golden-hooks in that repository too.")
            elif target is None:
                message = "it is a submodule, whose content is not guarded"
                hint = f"Add /{escape(path)} to `paths`, so that moving it needs a marker."
                yield Finding.of("guard-incomplete", path, message, hint=hint)

    def _files_at(self, path: str) -> list[str]:
        return [name for name, _ in self._files.starting_with(f"{path}/")] or [path]

    def _looks_like_outputs(self, path: str) -> bool:
        is_declined = self._reach.excludes(path) or path in self._gaps.dismissed
        is_output_name = path.rpartition("/")[2].strip("_.").lower() in names.EXPECTED
        return is_output_name and names.test_root(path) is not None and not is_declined

    def _is_guarded(self, path: str) -> bool:
        if is_foreign(path):
            return self._reach.covers(path)
        return bool(layout.baseline_file(path)) or layout.is_journal(path)

    def _is_hidden(self, path: str) -> bool:
        """Whether an ignored file or folder is, or holds, something that should be committed."""
        if layout.in_ledger(path) or path.endswith((".tmp", ".DS_Store")):
            return False
        if self._reach.is_pending(path):
            return False
        inner = (f"{path}x/x", f"{path}x") if path.endswith("/") else (path,)
        return any(map(self._is_guarded, inner))


def _sample(paths: set[str]) -> str:
    return f"{counted(len(paths), 'file')}, such as {min(paths)}"


def _notice(path: str, message: str, hint: str) -> Finding:
    return Finding.of("guard-incomplete", path, message, hint=hint, special=True)
