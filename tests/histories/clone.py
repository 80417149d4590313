"""A real git repository, seen as values by name.

Git itself merges, rebases, picks and reverts. Reading, staging and plain commits go through
libgit2, which saves a process each.
"""

import os
import subprocess

import pygit2

from tests.histories import model

MARKERS = ".golden/.updates"
_OPERATIONS = ("MERGE_HEAD", "REVERT_HEAD", "CHERRY_PICK_HEAD", "REBASE_HEAD")


class Clone:
    def __init__(self, path):
        self.path = path
        self._repo = pygit2.init_repository(path, initial_head="main")
        self._clock = 1_700_000_000
        self._committed = {}

    def _tick(self):
        # With a clock of its own, a seed gives the same commits in the same order each time.
        self._clock += 60
        return self._clock

    def attempt(self, *args):
        date = f"{self._tick()} +0000"
        dates = {"GIT_AUTHOR_DATE": date, "GIT_COMMITTER_DATE": date}
        return subprocess.run(
            ["git", *args], cwd=self.path, env={**os.environ, **dates}, capture_output=True
        )

    def succeeds(self, *args):
        return self.attempt(*args).returncode == 0

    def git(self, *args):
        done = self.attempt(*args)
        assert done.returncode == 0, f"git {args}: {(done.stdout + done.stderr).decode()}"
        return done.stdout.decode().strip()

    # Commits

    def _find(self, ref):
        return self._repo.revparse_single(ref)

    def oid(self, ref):
        return str(self._find(ref).id)

    def message(self, ref):
        return self._find(ref).message

    def parents(self, ref):
        return [str(parent) for parent in self._find(ref).parent_ids]

    def merge_base(self, one, other="HEAD"):
        return str(self._repo.merge_base(self.oid(one), self.oid(other)))

    def commits(self, since=None):
        """The commits of HEAD that `since` lacks, newest first."""
        walk = self._repo.walk(self._repo.head.target, pygit2.enums.SortMode.TIME)
        if since:
            walk.hide(self.oid(since))
        return [str(commit.id) for commit in walk]

    def adds_a_marker(self, commit):
        changes = self._repo.diff(f"{commit}^", commit).deltas
        return any(it.status_char() == "A" and MARKERS in it.new_file.path for it in changes)

    def operation(self):
        """The ref, such as MERGE_HEAD, that names the commit which git is in the middle of."""
        return next((ref for ref in _OPERATIONS if (self.path / ".git" / ref).exists()), None)

    def prepared_message(self):
        """What git proposes for the merge, pick or revert that it has begun."""
        lines = (self.path / ".git/MERGE_MSG").read_text().splitlines(keepends=True)
        return "".join(line for line in lines if not line.startswith("#"))

    def commit(self, message="work", *, amend=False):
        if self.operation():
            self.git("commit", "--quiet", "--allow-empty", "--message", message)
            return
        head = [] if self._repo.head_is_unborn else [self.oid("HEAD")]
        author = pygit2.Signature("Test", "test@example.invalid", self._tick(), 0)
        content = author, author, f"{message.strip()}\n", self._index().write_tree()
        if amend:
            self._repo.head.set_target(
                self._repo.create_commit(None, *content, self.parents("HEAD"))
            )
        else:
            self._repo.create_commit("HEAD", *content, head)

    def switch(self, branch, start=None):
        if start:
            self._repo.branches.create(branch, self._find(start))
        if self.oid(branch) == self.oid("HEAD"):
            self._repo.set_head(f"refs/heads/{branch}")
        else:
            self.git("checkout", "--quiet", branch)

    # Files

    def _index(self):
        self._repo.index.read()
        return self._repo.index

    def unmerged(self):
        """The texts of each unmerged path: the ancestor's, ours and theirs, or None."""
        return {
            next(filter(None, entries)).path: [
                entry and self._repo[entry.id].data.decode() for entry in entries
            ]
            for entries in self._index().conflicts or ()
        }

    def files(self):
        found = {}
        for folder in (*model.FOLDERS, ""):
            if (self.path / folder).is_dir():
                for file in sorted((self.path / folder).iterdir()):
                    if not file.is_dir():
                        found[f"{folder}/{file.name}".lstrip("/")] = file.read_text()
        return found

    def files_at(self, ref):
        tree = self._find(ref).tree
        if tree.id not in self._committed:
            folders = {"": tree} | {f"{at}/": tree[at] for at in model.FOLDERS if at in tree}
            self._committed[tree.id] = {
                at + it.name: it.data.decode()
                for at, folder in folders.items()
                for it in folder
                if it.type_str == "blob"
            }
        return self._committed[tree.id]

    def values(self):
        return model.checked(self.files())

    def values_at(self, ref):
        return model.checked(self.files_at(ref))

    def stored(self):
        """The abandoned values too."""
        return model.parse(self.files())

    def stored_at(self, ref):
        return model.parse(self.files_at(ref))

    def abandoned(self):
        return model.abandoned(self.files())

    def write(self, path, text):
        (self.path / path).parent.mkdir(parents=True, exist_ok=True)
        (self.path / path).write_text(text)

    def stage_files(self, files):
        """Write and stage these texts by path. None deletes a file."""
        for path, text in files.items():
            if text is None:
                (self.path / path).unlink()
            else:
                self.write(path, text)
        if (index := self._index()).conflicts:
            self.git("add", "--all")
            return
        for path, text in files.items():
            (index.remove if text is None else index.add)(path)
        index.write()

    def stage(self, values, fates=None):
        """Make the work tree and the index hold these values, and the abandoned ones as they are.

        `fates` has the names that stay abandoned, by default all.
        """
        present = self.files()
        fates = model.abandoned(present) if fates is None else fates
        stored = model.parse(present)
        fates = {name: fate for name, fate in fates.items() if name not in values}
        wanted = model.render({name: stored[name] for name in fates} | values, fates)
        paths = sorted({*present, *wanted})
        self.stage_files({it: wanted.get(it) for it in paths if present.get(it) != wanted.get(it)})

    def markers(self):
        """The text of each marker, by path."""
        files = sorted((self.path / MARKERS).glob("*.json"))
        return {f"{MARKERS}/{file.name}": file.read_text() for file in files}
