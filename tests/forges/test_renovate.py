"""The recipe of docs/bots.md, in the real Renovate. It is large, so .ci/run does not install it."""

import json
import re

from tests.forges.gitea import URL
from tests.guard.approve.test_bot_workflow import (
    PAGE,
    install_stand_ins,
    library,
    project_files,
    verdicts,
)
from tests.programs import program

RECIPE = json.loads(re.search(r"(?s)```json\n(.*?)```", PAGE)[1])
# In place of a registry, the versions of `lib` are listed in a file of the repository.
NO_REGISTRY = {
    "enabledManagers": ["custom.regex"],
    "customManagers": [
        {
            "customType": "regex",
            "managerFilePatterns": ["lib.lock"],
            "matchStrings": [r"(?<depName>\w+) (?<currentValue>\S+)"],
            "datasourceTemplate": "custom.listed",
        }
    ],
    "customDatasources": {
        "listed": {"defaultRegistryUrlTemplate": "file://versions.txt", "format": "plain"}
    },
}


def test_renovates_commit_holds_the_snapshots_and_the_marker(request, tmp_path, monkeypatch):
    renovate = program("renovate")
    hosted = request.getfixturevalue("hosted")
    install_stand_ins(tmp_path, monkeypatch, library("1.1.0", 666))
    clone = hosted.clone(tmp_path / "clone")
    files = {
        "renovate.json": json.dumps(RECIPE | NO_REGISTRY),
        "lib.lock": "lib 1.0.0\n",
        "versions.txt": "1.0.0\n1.1.0\n",
    }
    clone.commit("start", project_files("1.0.0") | files)
    clone.git("push", "origin", "main")
    settings = {
        "RENOVATE_PLATFORM": "gitea",
        "RENOVATE_ENDPOINT": URL,
        "RENOVATE_TOKEN": hosted.gitea.tokens["dev"],
        "RENOVATE_GIT_AUTHOR": "dev <dev@example.invalid>",
        "RENOVATE_BASE_DIR": tmp_path / "renovate",
        "RENOVATE_ALLOWED_COMMANDS": json.dumps(["^(npm|npx|golden-hooks|git) "]),
        "RENOVATE_BINARY_SOURCE": "global",
        "HOME": tmp_path,
    }
    log = clone.run(renovate, hosted.name, env=settings).output
    clone.git("fetch")
    result = clone.verify("--base", "main", "--head", "origin/renovate/lib-1.x", code=None)
    expected = {"banner 1": "marked-update", "invoice 1": "unmarked-update"}
    assert verdicts(result.json) == expected, log + result.output
