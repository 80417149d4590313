"""Ask the server of `warm_start` to run a command on this process's streams.

As a script it stands in for Python: `warm_client.py ADDRESS CIRCUMSTANCES ARGUMENTS...`. What the
server cannot run goes to the real Python. It must start quickly, so it avoids `socket` and `json`.
"""

import _socket
import marshal
import os
import sys

# Python reads these only when it starts.
_START_UP = ("PYTHON", "LANG", "LC_", "TZ", "LD_", "GOLDEN_HOOKS_COLD_START")


def start_up_settings(env):
    return {name: env[name] for name in sorted(env) if name.startswith(_START_UP)}


def circumstances():
    """What a forked command inherits from the server, and not from its caller."""
    namespaces = [os.readlink(f"/proc/self/ns/{kind}") for kind in ("mnt", "net", "user")]
    return ascii((start_up_settings(os.environ), namespaces, os.getuid()))


def start(address, arguments, cwd, env, streams):
    """Returns a connection, on which the process id and then the exit code will come."""
    os.umask(umask := os.umask(0o022))
    connection = _socket.socket(_socket.AF_UNIX)
    connection.connect(address)
    descriptors = b"".join(number.to_bytes(4, sys.byteorder) for number in streams)
    connection.sendmsg([b"\0"], [(_socket.SOL_SOCKET, _socket.SCM_RIGHTS, descriptors)])
    connection.sendall(marshal.dumps((arguments, cwd, env, umask)))
    return connection


def _is_piped(stream):
    return os.path.exists(f"/proc/self/fd/{stream}") and not os.isatty(stream)


def _module_and_arguments(words):
    # Without -I, Python would search the current folder for modules, and a fork would not.
    if words[:2] == ("-I", "-m") and words[2].startswith("golden_hooks"):
        return words[2:]
    return ("golden_hooks", *words[1:]) if words[0].endswith("/golden-hooks") else None


def _stand_in(address, usual, *words):
    arguments = _module_and_arguments(words)
    if not (arguments and circumstances() == usual and all(map(_is_piped, range(3)))):
        os.execv(sys.executable, (sys.executable, *words))
    connection = start(address, list(arguments), os.getcwd(), dict(os.environ), range(3))
    _, code = int(connection.recv(8)), int(connection.recv(8))
    os._exit(code if code >= 0 else 128 - code)


if __name__ == "__main__":
    _stand_in(*sys.argv[1:])
