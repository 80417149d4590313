"""A real Gitea, in a network namespace that has nothing but loopback.

The test process stays outside the namespace. `Gitea.inside` is the prefix that runs a command in
it, and the API calls, the clones and the browser all go through that.
"""

import contextlib
import json
import os
import pwd
import shlex
import shutil
import subprocess
import sys
import sysconfig
import tempfile
import time
from pathlib import Path

import pytest

from tests.programs import missing, program
from tests.support import PROJECT, Folder

URL = "http://127.0.0.1:3000"
USERS = ("owner", "dev", "stranger")
PASSWORD = "only-for-tests"
_SETTINGS = f"""\
RUN_USER = nobody
[server]
HTTP_ADDR = 127.0.0.1
HTTP_PORT = 3000
ROOT_URL = {URL}/
OFFLINE_MODE = true
DISABLE_SSH = true
[database]
DB_TYPE = sqlite3
SQLITE_JOURNAL_MODE = WAL
[security]
INSTALL_LOCK = true
PASSWORD_HASH_ALGO = pbkdf2$1$16
[service]
DISABLE_REGISTRATION = true
[picture]
DISABLE_GRAVATAR = true
ENABLE_FEDERATED_AVATAR = false
[cron.update_checker]
ENABLED = false
[mirror]
ENABLED = false
[repository]
DISABLE_MIGRATIONS = true
[queue]
TYPE = channel
BATCH_LENGTH = 1
[log]
LEVEL = Warn
"""
_PRODUCT = """\
#!/bin/sh
PYTHONPATH={path} exec {python} -P -m golden_hooks "$@"
"""


def eventually(read, seconds=60):
    """The first true value of `read()`. Gitea does much of its work in the background."""
    deadline = time.monotonic() + seconds
    while not (value := read()):
        assert time.monotonic() < deadline, f"Gitea did not get there in {seconds} s"
        time.sleep(0.2)
    return value


class Gitea:
    def __init__(self, home, pid):
        self.home = home
        self.inside = (program("nsenter"), f"--target={pid}", "--net", "env", "no_proxy=*")
        self.product = home / "golden-hooks"
        """golden-hooks as the server's own user can run it, for a hook."""
        self.tokens = {}

    def request(self, method, path, body=None, headers=()):
        """The status and the text of the answer."""
        flags = ["--header", "Content-Type: application/json"]
        for header in headers:
            flags += ["--header", header]
        if body is not None:
            flags += ["--data-binary", "@-"]
        command = ("curl", "--silent", "--request", method, "--write-out", "%{http_code}", *flags)
        done = self.home.run(*self.inside, *command, URL + path, stdin=json.dumps(body), code=None)
        return int(done.stdout[-3:]), done.stdout[:-3]

    def api(self, user, method, path, body=None, status=None):
        """Call /api/v1 as `user`. Insists on `status`, or else on success."""
        sign_in = [f"Authorization: token {self.tokens[user]}"]
        got, text = self.request(method, f"/api/v1{path}", body, sign_in)
        assert got == status if status else 200 <= got < 300, f"{method} {path}: {got} {text}"
        return json.loads(text) if text else None

    def log(self):
        return self.home.read("log")


@contextlib.contextmanager
def running_gitea():
    prefix = (PROJECT / ".tools" / "gitea").resolve()
    if not (prefix / "bin" / "gitea").exists():
        pytest.skip(missing("gitea"))
    # pytest's own folders are closed to other users.
    home = Folder(tempfile.mkdtemp(prefix="gitea-"))
    try:
        isolated = _isolated(home, prefix)
        _configure(home, prefix)
        gitea = (*isolated, "gitea", "--work-path", home.path)
        home.run(*gitea, "migrate")
        tokens = {user: _create_user(home, gitea, user) for user in USERS}
        with open(home / "log", "wb") as log:
            server = subprocess.Popen((*gitea, "web"), cwd=home.path, stdout=log, stderr=log)
        try:
            yield _when_ready(home, server, tokens)
        finally:
            server.kill()
            server.wait()
    finally:
        shutil.rmtree(home.path, ignore_errors=True)


def _isolated(home, prefix):
    """The prefix that runs a command as `nobody`, in a new namespace with loopback up."""
    if sys.platform != "linux" or os.geteuid() != 0:
        pytest.skip("only root on Linux can start Gitea as `nobody` in a network namespace")
    nobody = pwd.getpwnam("nobody")
    isolated = (
        *(program("unshare"), "--net", "sh", "-c", '"$0" link set lo up && exec "$@"'),
        *(program("ip"), program("setpriv"), "--clear-groups"),
        *(f"--reuid={nobody.pw_uid}", f"--regid={nobody.pw_gid}"),
        *("env", "-i", f"HOME={home.path}", "USER=nobody", f"PATH={prefix}/bin:/usr/bin:/bin"),
    )
    tried = home.run(*isolated, "ls", prefix, PROJECT, sysconfig.get_path("purelib"), code=None)
    if tried.returncode:
        pytest.skip(f"`nobody` cannot run Gitea in a network namespace: {tried.stderr.strip()}")
    return isolated


def _configure(home, prefix):
    home.write("custom/conf/app.ini", _SETTINGS)
    path = shlex.quote(f"{PROJECT}:{sysconfig.get_path('purelib')}")
    python = shlex.quote(str(prefix / "bin" / "python"))
    home.write("golden-hooks", _PRODUCT.format(path=path, python=python)).chmod(0o755)
    for file in (home.path, *home.path.rglob("*")):
        shutil.chown(file, "nobody")


def _create_user(home, gitea, user):
    created = home.run(
        *(*gitea, "admin", "user", "create", "--username", user, "--password", PASSWORD),
        *("--email", f"{user}@example.invalid", "--must-change-password=false", "--access-token"),
    )
    (line,) = (line for line in created.stdout.splitlines() if line.startswith("Access token"))
    return line.split()[-1]


def _when_ready(home, server, tokens):
    ours = os.readlink("/proc/self/ns/net")
    eventually(lambda: Path(f"/proc/{server.pid}/ns/net").readlink() != Path(ours))
    gitea = Gitea(home, server.pid)
    gitea.tokens = tokens

    def answers():
        assert server.poll() is None, gitea.log()
        return gitea.request("GET", "/api/v1/version")[0] == 200

    eventually(answers)
    return gitea
