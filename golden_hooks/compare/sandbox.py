"""A sandbox folder that runs one case at a time, and is restored after each.

    ROOT/work/NAME   a copy of one side's build, with the input in it
    ROOT/home        HOME
    ROOT/tmp         TMPDIR and XDG_CACHE_HOME

Each side's copy is moved to the same path for its turn, so a path cannot tell the sides apart.
"""

from __future__ import annotations

import contextlib
import itertools
import os
import posixpath
import shutil
import stat
from collections.abc import Callable, Iterator, Mapping

from golden_hooks.baselines.format.pins import pinned_environment
from golden_hooks.baselines.output.folders import Symlink
from golden_hooks.common import layout, process, template, tree
from golden_hooks.common.errors import UsageError
from golden_hooks.common.globs import Globs
from golden_hooks.compare.corpus import INPUT_FOLDER, Case
from golden_hooks.compare.settings import Settings
from golden_hooks.compare.sides import Side

_INPUT_TIME = 946_684_800
_USUAL_MODES = (stat.S_IFREG | 0o644, stat.S_IFDIR | 0o755)
# Where the tools that start a program keep logs, caches and counters, which differ in every run.
_BOOKKEEPING = (".cache", ".config/go", ".gradle", ".m2", ".npm", ".yarn", "go/pkg")


class Unobserved(Exception):
    """A run produced no usable observation. The message is a clause that says why."""

    def __init__(self, message: str, stderr: bytes = b"") -> None:
        super().__init__(message)
        self.stderr = stderr


class TimedOut(Unobserved):
    def __init__(self, side: Side, seconds: float) -> None:
        super().__init__(f"{side.label} timed out after {seconds:g} s")
        self.side = side


class Stage:
    """One side's files and environment, prepared for one case."""

    def __init__(self, root: str, side: Side, case: Case, settings: Settings) -> None:
        self.side = side
        self.case = case
        self._root = root
        self._settings = settings
        self.work = os.path.join(root, "work", os.path.basename(side.build))
        self.cwd = os.path.normpath(os.path.join(self.work, settings.folder))
        self._home, self._temp = os.path.join(root, "home"), os.path.join(root, "tmp")
        self._input = layout.join(settings.folder, case.argument)
        self.before: tree.Stamps = {}
        self.after: tree.Stamps | None = None
        self._outside: dict[str, str] = {}

    def prepare(self, stamps: tree.Stamps) -> None:
        for folder in (self._home, self._temp):
            os.makedirs(folder, exist_ok=True)
        if layout.join(self._settings.folder, INPUT_FOLDER) in stamps:
            raise UsageError(f"{self.side.label} has a path named {INPUT_FOLDER}", "rename it")
        path = os.path.join(self.work, self._input)
        os.makedirs(os.path.dirname(path))
        shutil.copy(self.case.saved, path)
        os.utime(path, (_INPUT_TIME, _INPUT_TIME))
        self.before, name = dict(stamps), self._input
        while name != self._settings.folder:
            self.before[name] = tree.stamp(os.path.join(self.work, name))
            name = posixpath.dirname(name)

    def environment(self, pins: Mapping[str, str]) -> dict[str, str]:
        private = dict.fromkeys(("HOME", "USERPROFILE"), self._home)
        private |= dict.fromkeys(("TMPDIR", "TEMP", "TMP", "XDG_CACHE_HOME"), self._temp)
        private |= {template.VARIABLE: self.case.argument, "PYTHONDONTWRITEBYTECODE": "1"}
        env = pinned_environment(private, self.cwd)
        # Without these, programs fall back on folders in HOME.
        for name in ("XDG_CONFIG_HOME", "XDG_DATA_HOME", "XDG_STATE_HOME", "OLDPWD"):
            env.pop(name, None)
        return {**env, **pins, **self._settings.variables}

    def has_written(self) -> tree.Stamps | None:
        """Return the stamps of the case's files if the program has changed any, or else None."""
        with contextlib.suppress(OSError):  # The program is still writing them.
            now = tree.scan(self.work) | self._outside_stamps()
            return now if now != self.before else None
        return None

    def without_scratch_paths(self, data: bytes) -> bytes:
        names = {self.work: b"/<repo>", self.side.build: b"/<repo>", self._home: b"/<home>"}
        names[self._temp] = b"/tmp/private"  # Spelled so that the temp-path mask matches it.
        for path, name in {**names, self._root: b"/<scratch>"}.items():
            data = data.replace(os.fsencode(path), name)
        return data

    def files(self) -> dict[str, bytes | Symlink]:
        """Return the created, changed and deleted files, each under a heading that says which."""
        ignored = Globs(self._settings.ignored_files)
        try:
            self.after = tree.scan(self.work)
            now = self.after | self._outside_stamps()
            names = [
                name
                for name in tree.touched(self.before, now)
                if not ignored.matches(_slashed(name, now.get(name) or self.before[name]))
            ]
            if sum(now[name].size for name in names if name in now) > process.OUTPUT_LIMIT:
                raise Unobserved(f"{self.side.label} wrote more than 256 MiB of files")
            changes = {name: self._change(name, now.get(name)) for name in names}
            written = dict(filter(None, changes.values()))
            return written if changes.get(self._input) else written | self.untouched_input()
        except OSError as error:
            raise Unobserved(f"{self.side.label} left unreadable files: {error.strerror}") from None

    def _outside_stamps(self) -> tree.Stamps:
        """Stamp the files in HOME, as `~/NAME`, and those beside the copy, as `../NAME`."""
        holder = os.path.dirname(self.work)
        places = (
            ("~/", self._home, _BOOKKEEPING),
            ("../", holder, [os.path.basename(self.work)]),
            ("../../", self._root, [os.path.basename(p) for p in (holder, self._home, self._temp)]),
        )
        found = {}
        for prefix, folder, skipped in places:
            parents = set(map(posixpath.dirname, skipped))
            for name, stamp in tree.scan(folder, skipped).items():
                if not (name in parents and stat.S_ISDIR(stamp.mode)):
                    found[prefix + name] = stamp
                    self._outside[prefix + name] = os.path.join(folder, name)
        return found

    def untouched_input(self) -> dict[str, bytes | Symlink]:
        """List the unchanged input, so that an in-place edit by one side shows as a diff."""
        return {f"unchanged {self._input}": self.case.read()}

    def _change(self, name: str, new: tree.Stamp | None) -> tuple[str, bytes | Symlink] | None:
        old = self.before.get(name)
        if new is None:
            return f"deleted {name}", b""
        path = self._outside.get(name) or os.path.join(self.work, name)
        content = _content(path, new)
        original = self.case.saved if name == self._input else os.path.join(self.side.build, name)
        if old and old[:2] == new[:2] and content == _content(original, old):
            return None
        usual = old.mode == new.mode if old else new.mode in _USUAL_MODES
        mode = "" if usual or isinstance(content, Symlink) else f" as {stat.filemode(new.mode)}"
        heading = f"{'changed' if old else 'created'}{mode} {_slashed(name, new)}"
        if isinstance(content, Symlink):
            return heading, Symlink(self.without_scratch_paths(content.target))
        return heading, self.without_scratch_paths(content)


def _slashed(name: str, stamp: tree.Stamp) -> str:
    return f"{name}/" if stat.S_ISDIR(stamp.mode) else name


def _content(path: str, stamp: tree.Stamp) -> bytes | Symlink:
    if stat.S_ISLNK(stamp.mode):
        return Symlink(os.fsencode(os.readlink(path)))
    if not stat.S_ISREG(stamp.mode):
        return b""
    with open(path, "rb") as stream:
        return stream.read()


class Sandbox:
    def __init__(self, root: str, settings: Settings) -> None:
        self._root = root
        self._settings = settings
        self._parked: dict[str, tuple[str, tree.Stamps]] = {}
        self._numbers = itertools.count()

    @contextlib.contextmanager
    def staged(
        self, side: Side, case: Case, corrupt: Callable[[str], None] | None = None
    ) -> Iterator[Stage]:
        """Prepare a side for a case. `corrupt` may alter its files first, as a control."""
        stage = Stage(self._root, side, case, self._settings)
        self._clear()
        os.makedirs(os.path.dirname(stage.work))
        parked = self._parked.pop(side.build, None)
        parking, stamps = parked or self._fresh_copy(side)
        os.rename(parking, stage.work)
        if corrupt:
            corrupt(stage.work)
            stamps = tree.scan(stage.work)
        stage.prepare(stamps)
        yield stage
        # A copy that cannot be restored is not reused, so the next case gets a fresh one.
        if stage.after is not None and not corrupt:
            with contextlib.suppress(OSError):
                stamps = tree.restore(stage.work, side.build, stamps, stage.after)
                os.rename(stage.work, parking)
                self._parked[side.build] = parking, stamps

    def _clear(self) -> None:
        """Move the root aside and delete it: a daemon, such as Go's telemetry, may still write."""
        if os.path.lexists(self._root):
            os.rename(self._root, used := self._spare_path())
            with contextlib.suppress(OSError):
                tree.remove(used)

    def _spare_path(self) -> str:
        return f"{self._root}-{next(self._numbers)}"

    def _fresh_copy(self, side: Side) -> tuple[str, tree.Stamps]:
        parking = self._spare_path()
        tree.copy(side.build, parking)
        return parking, tree.scan(parking)
