"""The HTML page as an artifact of the run, and the links to it."""

from __future__ import annotations

import os
import re

from golden_hooks.hosts.github.inputs import given


def artifact_name() -> str:
    """Unique in the run: matrix legs and calls of a reusable workflow share their job's id."""
    parts = ("golden-hooks", os.environ.get("GITHUB_JOB", ""), given("shard").replace("/", "of"))
    stem = re.sub(r"[^A-Za-z0-9_-]+", "-", "-".join(filter(None, parts)))
    return f"{stem}-{os.urandom(4).hex()}.html"


def repository_url() -> str | None:
    server, name = os.environ.get("GITHUB_SERVER_URL"), os.environ.get("GITHUB_REPOSITORY")
    return f"{server.rstrip('/')}/{name}" if server and name else None


def run_url() -> str | None:
    home, run = repository_url(), os.environ.get("GITHUB_RUN_ID")
    return f"{home}/actions/runs/{run}" if home and run else None


def link(text: str, url: str | None) -> str:
    """A paragraph of Markdown; empty without an address."""
    return f"[{text}](<{url}>)\n\n" if url else ""
