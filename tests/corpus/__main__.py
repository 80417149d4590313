"""Check golden-hooks, installed from a wheel, in a scratch copy of each clone in a folder."""

import argparse
import os
import shutil
import subprocess
import sys
import tempfile
import time
import venv
from pathlib import Path

from tests.corpus.checks import check
from tests.corpus.scratch import Scratch
from tests.support import PROJECT

_HEADER = """\
| Repository | Commit | Snapshot files | Files with inline snapshots | Unreadable \
| Refused / edited | Seconds |
|---|---|---|---|---|---|---|"""
_MIXED_HEADER = """
| Format | Repository | Commit | Outputs refused / edited | Inputs refused / edited |
|---|---|---|---|---|"""


def main():
    parser = argparse.ArgumentParser(prog="python -m tests.corpus", description=__doc__)
    parser.add_argument("folder", type=Path, help="holds one clone in each subfolder")
    parser.add_argument("names", nargs="*", help="check only these clones")
    parser.add_argument("--seed", default="0", help="chooses the value to edit in each file")
    parser.add_argument("--program", help="check this golden-hooks, and build no wheel")
    options = parser.parse_args()
    clones = {it.parent.name: it.parent.resolve() for it in sorted(options.folder.glob("*/.git"))}
    if not clones:
        parser.error(f"{options.folder} holds no clones: make one with `git clone` in there")
    if unknown := set(options.names) - clones.keys():
        parser.error(f"there is no clone {min(unknown)}; choose from {', '.join(clones)}")
    if options.program and not shutil.which(options.program):
        parser.error(f"there is no program {options.program}")

    environment = {key: value for key, value in os.environ.items() if not key.startswith("GIT_")}
    failures, mixed = [], []
    with tempfile.TemporaryDirectory(prefix="golden-corpus-") as temporary:
        if options.program:
            program = Path(shutil.which(options.program)).absolute()
        else:
            environment.pop("PYTHONPATH", None)  # It may lead to the checkout.
            program = _install_wheel(Path(temporary), environment)
        print(_HEADER)
        for name in options.names or clones:
            start = time.perf_counter()
            scratch = Scratch(Path(temporary, "copies", name), program, environment)
            outcome = check(clones[name], scratch, options.seed)
            print(_row(name, outcome, time.perf_counter() - start), flush=True)
            mixed += _mixed_rows(name, outcome)
            failures += [f"{name}: {failure}" for failure in outcome.failures]
            shutil.rmtree(scratch.path)
    if mixed:
        print(_MIXED_HEADER, *sorted(mixed, key=str.lower), sep="\n")
    for failure in failures:
        print("FAILED", failure if failure.isprintable() else ascii(failure))
    return int(bool(failures))


def _install_wheel(folder, environment):
    """Build the checkout's wheel, install it in a new environment, and return its command."""
    venv.create(folder / "environment", symlinks=True)
    scripts = folder / "environment/bin"
    pip = (sys.executable, "-m", "pip", "--quiet", "--disable-pip-version-check")
    build = (*pip, "wheel", "--no-deps", "--wheel-dir", folder, PROJECT)
    subprocess.run(build, cwd=folder, env=environment, check=True)
    install = (*pip, "--python", scripts / "python", "install", *folder.glob("*.whl"))
    subprocess.run(install, cwd=folder, env=environment, check=True)
    return scripts / "golden-hooks"


def _row(name, outcome, seconds):
    counts = (outcome.snapshot_files, outcome.inline_files, len(outcome.unreadable))
    cells = (name, outcome.commit, *counts, f"{outcome.refused} / {outcome.edited}", round(seconds))
    return f"| {' | '.join(map(str, cells))} |"


def _mixed_rows(name, outcome):
    for kind, it in outcome.mixed.items():
        shares = f"{it.outputs_refused} / {it.outputs} | {it.inputs_refused} / {it.inputs}"
        yield f"| {kind} | {name} | {outcome.commit} | {shares} |"


if __name__ == "__main__":
    raise SystemExit(main())
