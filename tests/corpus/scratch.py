"""A scratch copy of a clone, in which git and golden-hooks run, and the project's code does not."""

import json
import os
import shutil
import subprocess
import tomllib
from pathlib import Path

from golden_hooks.config.presets import PRESETS

# These count whatever `init` wrote, so that a layout which it overlooks is still edited.
_UNMISTAKABLE = (
    *("*.snap", "*.verified.*"),
    *(glob for preset in PRESETS.values() for glob in preset.anywhere),
)
_GIT_SETTINGS = (
    *("-c", f"core.hooksPath={os.devnull}", "-c", "gc.auto=0", "-c", "maintenance.auto=false"),
    *("-c", "user.name=Corpus", "-c", "user.email=corpus@example.invalid"),
)


class CommandFailed(Exception):
    """git or golden-hooks crashed, or could not do what it was asked."""


class Scratch:
    def __init__(self, path, program, environment):
        self.path = Path(path)
        self._program = program
        # No hook runner is on this PATH and no filter is configured, so `init` and git start none.
        folders = (Path(program).parent, Path(shutil.which("git")).parent)
        self._environment = environment | {
            "PATH": os.pathsep.join(map(str, folders)),
            "GIT_CONFIG_GLOBAL": os.devnull,
            "GIT_CONFIG_NOSYSTEM": "1",
        }

    def check_out(self, clone):
        """Copy the clone's last commit and history, and return the commit's short id."""
        self.path.mkdir(parents=True)
        self.git("clone", "--quiet", "--shared", "--no-checkout", clone, ".")
        commit = self.git("rev-parse", "--short", "HEAD").strip()
        self.git("read-tree", "HEAD")
        # A mirror may lack its largest files. They are deleted before the guard is turned on.
        self._run("git", "checkout-index", "--all", "--index", codes=(0, 1, 128))
        if self.git("ls-files", "--deleted"):
            self.git("commit", "--quiet", "--all", "--message", "Delete the absent files")
        return commit

    def git(self, *args):
        return self._run("git", *_GIT_SETTINGS, *args)

    def cli(self, *args, codes=(0,)):
        return self._run(self._program, *args, codes=codes)

    def errors(self):
        """Stage every edit, and return the errors that the commit would be refused for."""
        self.git("add", "--all")
        # Checking baselines would run the project's commands.
        verify = ("verify", "--staged", "--only", "markers", "--format", "json")
        done = self._completed(self._program, *verify, codes=(0, 1))
        errors = [it for it in json.loads(done.stdout)["findings"] if it["severity"] == "error"]
        if done.returncode != bool(errors):
            raise CommandFailed(f"verify exited with {done.returncode} for {len(errors)} errors")
        return errors

    def mentions(self, pattern):
        return bool(self._run("git", "grep", "-lIE", "-e", pattern, codes=(0, 1)))

    def files(self):
        """The snapshot files, and all the other files that the config does not exclude."""
        guard = tomllib.loads((self.path / ".golden/config.toml").read_text())["guard"]
        globs = [glob for name in guard.get("presets", ()) for glob in PRESETS[name].snapshots]
        included = self._matching(["*"]) - self._matching([".golden/", *guard.get("exclude", ())])
        included = {path for path in included if self._is_regular(path)}
        snapshots = included & self._matching([*_UNMISTAKABLE, *globs, *guard.get("paths", ())])
        return sorted(snapshots), sorted(included - snapshots)

    def _is_regular(self, path):
        return (self.path / path).is_file() and not (self.path / path).is_symlink()

    def _matching(self, globs):
        options = (f"--exclude={glob}" for glob in globs)
        return set(self.git("ls-files", "-z", "--cached", "--ignored", *options).split("\0")[:-1])

    def _run(self, *command, codes=(0,)):
        return os.fsdecode(self._completed(*command, codes=codes).stdout)

    def _completed(self, *command, codes):
        done = subprocess.run(
            command,
            cwd=self.path,
            env=self._environment,
            stdin=subprocess.DEVNULL,
            capture_output=True,
        )
        said = done.stderr.decode(errors="replace").strip()
        if done.returncode not in codes or "Traceback (most recent call last)" in said:
            words = " ".join(str(word) for word in command[1:] if word not in _GIT_SETTINGS)
            name = Path(command[0]).name
            raise CommandFailed(f"`{name} {words}` exited with {done.returncode}: {said[-500:]}")
        return done
