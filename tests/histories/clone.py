"""A real git repository, seen as values by name."""

import io
import os
import subprocess
import tarfile

from tests.histories import model

MARKERS = ".golden/.updates"


class Clone:
    def __init__(self, path):
        self.path = path
        self._clock = 1_700_000_000
        self._committed = {}
        path.mkdir(parents=True, exist_ok=True)
        self.git("init", "--quiet", "--initial-branch=main")

    def attempt(self, *args):
        # With a clock of its own, a seed gives the same commits in the same order each time.
        self._clock += 60
        date = f"{self._clock} +0000"
        dates = {"GIT_AUTHOR_DATE": date, "GIT_COMMITTER_DATE": date}
        return subprocess.run(
            ["git", *args], cwd=self.path, env={**os.environ, **dates}, capture_output=True
        )

    def succeeds(self, *args):
        return self.attempt(*args).returncode == 0

    def output(self, *args):
        done = self.attempt(*args)
        assert done.returncode == 0, f"git {args}: {(done.stdout + done.stderr).decode()}"
        return done.stdout

    def git(self, *args):
        return self.output(*args).decode().strip()

    def commit(self, *flags):
        self.git("commit", "--quiet", "--allow-empty", *(flags or ("--message", "work")))

    def files(self):
        patterns = ("golden/*", "__snapshots__/*", "*.test.js")
        found = (file for pattern in patterns for file in self.path.glob(pattern))
        return {file.relative_to(self.path).as_posix(): file.read_text() for file in sorted(found)}

    def values(self):
        return model.parse(self.files())

    def values_at(self, commit):
        if commit not in self._committed:
            with tarfile.open(fileobj=io.BytesIO(self.output("archive", commit))) as archive:
                guarded = (e for e in archive if e.isfile() and model.is_guarded(e.name))
                files = {e.name: archive.extractfile(e).read().decode() for e in guarded}
            self._committed[commit] = model.parse(files)
        return self._committed[commit]

    def write(self, path, text):
        (self.path / path).parent.mkdir(parents=True, exist_ok=True)
        (self.path / path).write_text(text)

    def stage(self, values):
        """Make the work tree and the index hold these values."""
        present, wanted = self.files(), model.render(values)
        for path in present.keys() - wanted.keys():
            (self.path / path).unlink()
        for path, text in wanted.items():
            if present.get(path) != text:
                self.write(path, text)
        self.git("add", "--all")

    def markers(self):
        return sorted((self.path / MARKERS).glob("*.json"))
