"""Real repositories and real processes for the tests."""

import contextlib
import hashlib
import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

from tests import plain_repositories, warm_start

PROJECT = Path(__file__).parent.parent
SCRIPTS = Path(sys.executable).parent
GOLDEN_HOOKS = (sys.executable, "-m", "golden_hooks")
COLD = {"GOLDEN_HOOKS_COLD_START": "1"}


def path_without_golden_hooks():
    folders = os.environ["PATH"].split(os.pathsep)
    return os.pathsep.join(it for it in folders if not Path(it, "golden-hooks").exists())


def baseline_files(name, output, command=None, home=".", **keys):
    """A baseline as golden-lock would write it, with any further keys."""
    meta = {
        "mode": "cmd" if command else "file",
        "command": command,
        "file": None,
        "exitCode": 0 if command else None,
        "sha256": hashlib.sha256(
            output if isinstance(output, bytes) else output.encode()
        ).hexdigest(),
        "createdAt": "2020-01-02T03:04:05.678Z",
        "normalizeEol": False,
        "stripAnsi": False,
    }
    folder = f"{home}/.golden/{name}".removeprefix("./")
    return {
        f"{folder}/output.txt": output,
        f"{folder}/meta.json": json.dumps(meta | keys, indent=2) + "\n",
    }


class Result(subprocess.CompletedProcess):
    @property
    def output(self):
        return self.stdout + self.stderr

    @property
    def json(self):
        return json.loads(self.stdout)

    def findings(self, rule=None):
        return [found for found in self.json["findings"] if rule in (None, found["rule"])]

    @property
    def errors(self):
        """The (rule, path) of each error in a JSON report."""
        return [(f["rule"], f["path"]) for f in self.findings() if f["severity"] == "error"]


class Folder:
    """A folder to write files and run commands in."""

    def __init__(self, path):
        self.path = Path(path)
        self.path.mkdir(parents=True, exist_ok=True)

    def __truediv__(self, name):
        return self.path / name

    def write(self, name, content):
        file = self / name
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(content if isinstance(content, bytes) else content.encode())
        return file

    def write_baseline(self, name, output, command=None, home=".", **keys):
        for path, content in baseline_files(name, output, command, home, **keys).items():
            self.write(path, content)

    def read(self, name):
        return (self / name).read_bytes().decode()

    def copy_in(self, source, name="."):
        """Copy a folder's content without its permissions: fixtures are read-only."""
        for file in Path(source).rglob("*"):
            if file.is_file():
                self.write(Path(name, file.relative_to(source)), file.read_bytes())

    def remove(self, name):
        target = self / name
        shutil.rmtree(target) if target.is_dir() and not target.is_symlink() else target.unlink()

    def run(self, *command, code=0, cwd=".", env=None, stdin=""):
        """Run a command and insist on its exit code, unless `code` is None."""
        words, folder, given = [str(word) for word in command], self / cwd, stdin.encode()
        if env:
            env = {k: str(v) for k, v in {**os.environ, **env}.items() if v is not None}
        if warm_start.applies(words, env or os.environ):
            done = warm_start.run(words, folder, env or dict(os.environ), given, timeout=300)
        else:
            options = {"cwd": folder, "env": env or None, "input": given, "timeout": 300}
            done = subprocess.run(words, capture_output=True, **options)
        streams = (data.decode("utf-8", "surrogateescape") for data in (done.stdout, done.stderr))
        result = Result(command, done.returncode, *streams)
        assert code in (None, result.returncode), (
            f"{command} exited {result.returncode}, not {code}:\n{result.output}"
        )
        return result

    def cli(self, *args, **options):
        result = self.run(*GOLDEN_HOOKS, *args, **options)
        assert "Traceback (most recent call last):" not in result.stderr.split("\n") or (
            "golden_hooks" not in result.stderr
        ), result.stderr
        return result

    def drawn_on_terminal(self, *args):
        """What a successful command writes to stderr when that is a terminal."""
        import pty

        ours, theirs = pty.openpty()
        command, env = (*GOLDEN_HOOKS, *args), {**os.environ, "TERM": "xterm"}
        with subprocess.Popen(command, cwd=self.path, env=env, stderr=theirs) as child:
            os.close(theirs)
            drawn = b""
            with open(ours, "rb", buffering=0) as terminal, contextlib.suppress(OSError):
                while chunk := terminal.read(4096):
                    drawn += chunk
        assert child.returncode == 0, drawn
        return drawn

    def refuses(self, *args, code=2, **options):
        """Bad input: one line on stderr, and no file changed. Returns that line."""
        before = self.state()
        result = self.cli(*args, code=code, **options)
        assert len(result.stderr.splitlines()) == 1, result.stderr
        assert self.state() == before
        return result.stderr

    def state(self):
        """Every file's bytes, git's own included."""
        return {file: file.read_bytes() for file in self.path.rglob("*") if file.is_file()}


class Repo(Folder):
    @classmethod
    def create(cls, path, *flags):
        repo = cls(path)
        if flags or (repo / ".git").exists():
            repo.git("init", "--quiet", *flags)
        else:
            plain_repositories.create(repo.path)
        return repo

    def git(self, *args, **options):
        return self.run("git", *args, **options).stdout.strip()

    def commit(self, message="work", files=None):
        """Write `files`, commit everything, and return the commit's id."""
        for name, content in (files or {}).items():
            self.write(name, content)
        if plain_repositories.is_plain(self.path):
            return plain_repositories.commit_everything(self.path, message)
        self.git("add", "--all")
        self.git("commit", "--quiet", "--allow-empty", "--message", message)
        return self._head()

    def _head(self):
        """After a commit it is usually in a plain file, which saves a process."""
        with contextlib.suppress(OSError):
            head = self.read(".git/HEAD").strip()
            return self.read(f".git/{head[5:]}").strip() if head.startswith("ref: ") else head
        return self.git("rev-parse", "HEAD")

    def clone(self, path, *flags):
        self.git("clone", "--quiet", *flags, self.path.as_uri(), path)
        return Repo(path)

    def verify(self, *args, **options):
        return self.cli("verify", "--format", "json", *args, **options)
