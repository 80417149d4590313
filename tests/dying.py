"""Kill a piece of work at a chosen step."""

import itertools
import os
import sys

_WRITING = os.O_WRONLY | os.O_RDWR
_CHANGES = ("os.rename", "os.remove", "os.mkdir", "os.rmdir", "ctypes.")


def survives(step, work):
    """Run `work` in a child that dies, with no clean-up, before its `step`th call with effects."""
    if (pid := os.fork()) == 0:
        calls = itertools.count()

        def die(event, args):
            acts = event.startswith(_CHANGES) or (event == "open" and args[2] & _WRITING)
            acts = acts or (event == "subprocess.Popen" and "update-index" in args[1])
            if acts and next(calls) == step:
                os._exit(9)

        sys.addaudithook(die)
        try:
            work()
            os._exit(0)
        finally:
            os._exit(1)
    code = os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])
    assert code in (0, 9)
    return code == 0
