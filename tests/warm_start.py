"""Start golden-hooks by forking an interpreter that has imported it already.

Imports are most of what a short command costs, and the tests run thousands. Each run is still a
process of its own, with its own folder, environment, pipes and exit code. The manual's first
pages, the hook runners and act start afresh, as does everything if GOLDEN_HOOKS_COLD_START is set.
"""

import argparse
import atexit
import contextlib
import functools
import gc
import importlib
import marshal
import os
import pkgutil
import runpy
import select
import shlex
import signal
import socket
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from tests import warm_client

_IMPORTED_LATE = (
    *("ctypes", "difflib", "importlib.metadata", "pathspec", "pygit2", "regex", "rich.console"),
    *("ruamel.yaml", "tomli", "tree_sitter"),
)
_USUAL = warm_client.start_up_settings(os.environ)
_IS_ON = sys.platform == "linux" and not os.environ.get("GOLDEN_HOOKS_COLD_START")
_CIRCUMSTANCES = _IS_ON and warm_client.circumstances()


def applies(command, env):
    return (
        _IS_ON
        and command[:2] == [sys.executable, "-m"]
        and command[2].startswith("golden_hooks")
        and warm_client.start_up_settings(env) == _USUAL
    )


def run(command, cwd, env, stdin, timeout):
    """As `subprocess.run` with captured output."""
    pipes = [os.pipe() for _ in range(3)]
    theirs, ours = [pipes[0][0], pipes[1][1], pipes[2][1]], [pipes[0][1], pipes[1][0], pipes[2][0]]
    connection = warm_client.start(_server(os.getpid()), command[2:], str(cwd), env, theirs)
    with ThreadPoolExecutor(3) as pool, contextlib.closing(connection):
        for descriptor in theirs:
            os.close(descriptor)
        pool.submit(_feed, ours[0], stdin)
        streams = [pool.submit(_drain, descriptor) for descriptor in ours[1:]]
        connection.settimeout(timeout)
        pid = int(connection.recv(8))
        try:
            code = int(connection.recv(8))
        except BaseException:
            os.kill(pid, signal.SIGKILL)
            raise
        return subprocess.CompletedProcess(command, code, *(one.result() for one in streams))


def write_stand_in(path, *arguments):
    """Write a script that runs Python with these arguments and its own, warm where it can."""
    python = [sys.executable]
    if _IS_ON:
        python += ["-IS", warm_client.__file__, _server(os.getpid()), _CIRCUMSTANCES]
    path.write_text(f'#!/bin/sh\nexec {shlex.join([*python, *arguments])} "$@"\n')
    path.chmod(0o755)


def _feed(descriptor, data):
    with contextlib.suppress(BrokenPipeError), open(descriptor, "wb") as stream:
        stream.write(data)


def _drain(descriptor):
    with open(descriptor, "rb") as stream:
        return stream.read()


@functools.cache
def _server(_owner):
    """The address of this process's server, which ends when its owner does."""
    folder = tempfile.TemporaryDirectory(prefix="warm-", dir="/tmp")
    atexit.register(folder.cleanup)
    with socket.socket(socket.AF_UNIX) as listener:
        listener.bind(address := f"{folder.name}/socket")
        listener.listen()
        server = subprocess.Popen(
            (sys.executable, "-m", __name__, str(listener.fileno())),
            cwd=Path(__file__).parent.parent,
            pass_fds=[listener.fileno()],
            env=_USUAL,
            stdin=subprocess.PIPE,
            # Python sets up its streams by their kind, so these are pipes, as a run's will be.
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
        )
    atexit.register(server.communicate)
    return address


def _fill_caches():
    """Compile the templates and regular expressions that each run would compile on first use."""
    from golden_hooks.gate import evidence_page
    from golden_hooks.report.failure_signs import failure_sign
    from golden_hooks.report.page import cards
    from golden_hooks.secrets import detection, names, values

    evidence_page.TEMPLATES.get_template("page.html")
    for name in cards.TEMPLATES.list_templates(["html"]):
        cards.TEMPLATES.get_template(name)
    argparse.ArgumentParser().add_argument("--flag")
    failure_sign(b"text")
    detection.suspects_in(" ".join(detection._WORDS))
    names.meaning_of("ssh_auth_key_id")
    names.may_hold_password("auth")
    values.is_no_value("value")
    values.is_example("value")


def _serve(listener):
    """Fork for each request, and answer with the exit code. Only a child returns."""
    import golden_hooks

    for module in pkgutil.walk_packages(golden_hooks.__path__, "golden_hooks."):
        if not module.name.endswith(("__main__", ".driver")) and ".pytest" not in module.name:
            importlib.import_module(module.name)
    for library in _IMPORTED_LATE:
        importlib.import_module(library)
    _fill_caches()
    gc.freeze()
    running = {}
    while 0 not in (ready := select.select([0, listener, *running], [], [])[0]):
        for ended in running.keys() & ready:
            pid, connection = running.pop(ended)
            os.close(ended)
            with connection, contextlib.suppress(BrokenPipeError):
                connection.sendall(b"%d" % os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1]))
        if listener in ready:
            connection, _ = listener.accept()
            if (pid := os.fork()) == 0:
                listener.close()
                return connection
            connection.sendall(b"%8d" % pid)
            running[os.pidfd_open(pid)] = pid, connection
    sys.exit()


def _become(connection):
    _, streams, *_ = socket.recv_fds(connection, 1, 3)
    for number, descriptor in enumerate(streams):
        os.dup2(descriptor, number)
        os.close(descriptor)
    with connection, connection.makefile("rb") as request:
        arguments, cwd, env, umask = marshal.load(request)
    os.chdir(cwd)
    os.umask(umask)
    os.environ.clear()
    os.environ.update(env)
    sys.argv = arguments
    runpy.run_module(arguments[0], run_name="__main__", alter_sys=True)


def _main():
    code = 1

    # Registered first, so it runs last. Freeing every module would take longer than the command.
    @atexit.register
    def leave():
        sys.stdout.flush()
        sys.stderr.flush()
        os._exit(code)

    try:
        _become(_serve(socket.socket(fileno=int(sys.argv[1]))))
        code = 0
    except SystemExit as stop:
        code = stop.code or 0
        raise


if __name__ == "__main__":
    _main()
