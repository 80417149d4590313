"""Run `log`, and reduce its output to what the tests compare."""

import contextlib
import io
import json

from golden_hooks.cli import arguments, log


def changes(project, *args, cwd="."):
    """The command runs in this process, as most of its time would be start-up."""
    parser = arguments.Parser("log", None, "")
    log.configure(parser)
    with contextlib.chdir(project / cwd), contextlib.redirect_stdout(io.StringIO()) as output:
        log.run(parser.parse_args([*args, "--format", "json"]))
    return json.loads(output.getvalue())["changes"]


def logged(project, *args):
    return [
        (change["action"], change["verdict"], *change["reasons"])
        for change in changes(project, *args)
    ]


def authored(project, name, message="work"):
    project.git("add", "--all")
    project.git("commit", "--message", message, "--author", f"{name} <{name}@example.invalid>")
