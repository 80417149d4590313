"""action.yml itself: what the linters say of it, and its choice of a Python."""

import os
import re
import sys

import pytest

from tests.hosts.github.support import ACTION
from tests.programs import program
from tests.report.support import commands
from tests.support import PROJECT

INSTALL = PROJECT / "golden_hooks/hosts/github/install.sh"


def test_the_schema_and_zizmor_accept_it(folder):
    files = (PROJECT / "action.yml", PROJECT / "approve/action.yml")
    folder.run(program("check-jsonschema"), "--builtin-schema", "vendor.github-actions", *files)
    folder.run(program("zizmor"), "--offline", "--persona", "pedantic", *files)


def test_shellcheck_accepts_the_scripts(folder):
    folder.run(program("shellcheck"), INSTALL, PROJECT / ".ci/action-tools")


def test_actionlint_accepts_the_documented_workflows(repo):
    page = (PROJECT / "docs/action.md").read_text("utf-8")
    workflows = re.findall(r"```yaml\n((?:name|on):.*?)```", page, re.DOTALL)
    assert workflows
    repo.write("action/action.yml", (PROJECT / "action.yml").read_bytes())
    for number, text in enumerate(workflows):
        local = re.sub(r"YOUR-ORG/golden-hooks@\S+", "./action", text)
        repo.write(f".github/workflows/{number}.yml", local)
    repo.run(program("actionlint"))
    assert all(f"| `{name}` |" in page for name in [*ACTION["inputs"], *ACTION["outputs"]])


def test_the_step_that_runs_commands_is_not_given_the_token():
    holders = [step["id"] for step in ACTION["runs"]["steps"] if "inputs.token" in str(step)]
    assert holders == ["fetch", "comment"]


@pytest.mark.parametrize(
    ("wanted", "said"),
    [("3.1", "is '3.1', which"), ("3.1", "unquoted 3.10"), ("a%0A\n::error::b", "'a%0A ::error")],
)
def test_a_missing_python_is_named_with_its_fix(folder, wanted, said):
    env = {"RUNNER_TEMP": folder.path, "GOLDEN_HOOKS_ACTION_PYTHON": wanted}
    folder.write("bin/python3.1", "#!/bin/sh\n").chmod(0o755)  # As conda's link to a newer one.
    env["PATH"] = f"{folder / 'bin'}:{os.environ['PATH']}"
    (error,) = commands(folder.run("bash", INSTALL, code=2, env=env).stdout)
    assert said in error.message and "actions/setup-python" in error.message


@pytest.mark.parametrize("wanted", ["3.x", "3", "3.99.x", "3.99.1"])
def test_a_version_is_read_as_setup_python_reads_it(folder, wanted):
    for name in ("bin/python3", "Python/3.99.1/x64/bin/python3"):
        folder.write(name, '#!/bin/sh\n[ "$2" = -c ] || { echo "chosen $0"; exit 7; }\n').chmod(
            0o755
        )
    env = {"RUNNER_TEMP": folder.path, "RUNNER_TOOL_CACHE": folder.path, "GITHUB_ACTION_PATH": "."}
    env |= {"GOLDEN_HOOKS_ACTION_PYTHON": wanted, "PATH": f"{folder / 'bin'}:{os.environ['PATH']}"}
    chosen = folder.run("bash", INSTALL, code=7, env=env).stdout
    assert ("3.99.1" in chosen) == ("99" in wanted)


@pytest.mark.parametrize(
    "disguise",
    ["sys.implementation.name = 'pypy'", "sysconfig.get_config_vars()['Py_GIL_DISABLED'] = 1"],
)
def test_a_python_that_orjson_does_not_support_is_passed_over(folder, disguise):
    for name, code in (("python3", disguise), ("python", "pass")):
        probe = f'exec {sys.executable} -I -c "import ensurepip, sys, sysconfig; {code}; $3"'
        script = f'#!/bin/sh\n[ "$2" != -c ] || {probe}\necho "$0"; exit 7\n'
        folder.write(f"bin/{name}", script).chmod(0o755)
    env = {"RUNNER_TEMP": folder.path, "GITHUB_ACTION_PATH": "."}
    env["PATH"] = f"{folder / 'bin'}:{os.environ['PATH']}"
    assert folder.run("bash", INSTALL, code=7, env=env).stdout == f"{folder / 'bin/python'}\n"


def test_git_bash_is_told_to_leave_globs_alone():
    guard = "GOLDEN_HOOKS_ACTION_GUARD"
    given = [step["env"] for step in ACTION["runs"]["steps"] if guard in step.get("env", {})]
    assert [env.get("MSYS2_ENV_CONV_EXCL") for env in given] == [guard] * 3
