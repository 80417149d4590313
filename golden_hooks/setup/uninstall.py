"""Plan the edits with which `uninstall` takes out what `init` added."""

from __future__ import annotations

import os

from golden_hooks.common import layout
from golden_hooks.git.repository import Repository
from golden_hooks.setup.parts import PARTS
from golden_hooks.setup.plan import SetupPlan


def plan_uninstall(repo: Repository) -> SetupPlan:
    plan = SetupPlan(repo)
    for part in reversed(PARTS):
        part.remove(plan)
    # The config is guarded: deleting it would make this very change need a marker.
    contents = {layout.GOLDEN: "the config, baselines and markers", layout.LEDGER: "the ledger"}
    for folder, content in contents.items():
        if os.path.isdir(repo.absolute(folder)):
            plan.kept.append(f"{folder}/: {content}")
    return plan
