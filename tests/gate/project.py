"""Projects for the gate to judge."""

import importlib.util
import json
import shutil
import time
from pathlib import Path

import pytest

from golden_hooks.common import system
from tests.programs import missing

SHOP = Path(__file__).parent / "shop"
CONFIG = ".golden/config.toml"
JOURNAL = ".rewind/journal.jsonl"
JOURNEY = "journeys/checkout.py"
CHECKS = ["screenshot", "trace", "commands", "ledger", "diff"]

needs_playwright = pytest.mark.skipif(
    not all(map(importlib.util.find_spec, ("playwright", "PIL"))),
    reason=missing("playwright"),
)
needs_chromium = pytest.mark.skipif(
    not any(map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))),
    reason=missing("chromium"),
)


def table(**keys):
    return "[gate]\n" + "".join(f"{key} = {json.dumps(value)}\n" for key, value in keys.items())


def screenless(repo, *checks, **keys):
    """A committed project that waives the browser, with one file changed since."""
    repo.commit("start", {CONFIG: table(screen=False, checks=checks, **keys), "code.txt": "old\n"})
    repo.write("code.txt", "new\n")
    return repo


def shop(repo, **keys):
    """The committed shop, with the story's work done in the work tree."""
    app = {"serve": "python app.py {port}", "url": "http://127.0.0.1:{port}"}
    story = f'[gate.stories.checkout]\ntitle = "The cart adds VAT"\njourney = "{JOURNEY}"\n'
    repo.copy_in(SHOP)
    repo.commit("start", {CONFIG: table(**{"checks": ["true"], **app, **keys}) + story})
    repo.write("app.py", repo.read("app.py").replace("VAT = 0\n", "VAT = 0.21\n"))
    return repo


def gate(repo, *args, story="checkout", code=1, **options):
    return repo.cli("gate", story, "--format", "json", *args, code=code, **options).json


def statuses(report):
    assert [check["id"] for check in report["checks"]] == CHECKS
    return {check["id"]: check["status"] for check in report["checks"]}


def failing(report):
    """The checks that stand in the way, as `id: status`."""
    return {name: got for name, got in statuses(report).items() if got in ("red", "amber")}


def reason(report, name):
    return report["checks"][CHECKS.index(name)]["reason"]


def eventually(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def is_gone(pid_file):
    pid = int(pid_file.read_text())
    try:  # In a container nothing may collect an orphan that has ended.
        return Path(f"/proc/{pid}/stat").read_text().rpartition(") ")[2].startswith("Z")
    except OSError:
        return not system.process_exists(pid)
