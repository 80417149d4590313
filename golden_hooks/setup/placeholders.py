"""Without a source, `init` writes YOUR-ORG. A later `init --source` puts the real one there."""

from __future__ import annotations

import os
import re

from golden_hooks.config import Config
from golden_hooks.setup.ci import gate_file
from golden_hooks.setup.hooks import team_runner
from golden_hooks.setup.installed.stages import STAGES
from golden_hooks.setup.outcome import run_init
from golden_hooks.setup.plan import SetupPlan
from golden_hooks.setup.request import InitRequest
from golden_hooks.setup.source import (
    PLACEHOLDER,
    SOURCE_OPTIONS,
    Origin,
    action_reference,
    requirement,
)


def fill_placeholders(plan: SetupPlan, request: InitRequest, config: Config) -> None:
    """Also says what is left to fill in, in the files that this run writes."""
    if request.source_given:
        for file in _naming_the_source(plan, config):
            old = plan.read(file) or ""
            if (text := _filled(old, request.source)) != old:
                plan.write(file, text, "names where golden-hooks is kept")
    left = ", ".join(file for file in plan.team_files if _has_placeholder(plan.read(file) or ""))
    if left and request.source is None:
        fix = f"{run_init()} {SOURCE_OPTIONS}"
        plan.advice.append(f"{PLACEHOLDER} in {left} stands for where you keep golden-hooks. {fix}")
    elif left:
        plan.advice.append(f"Replace {PLACEHOLDER} in {left} with the Action's owner on GitHub.")


def _naming_the_source(plan: SetupPlan, config: Config) -> list[str]:
    repo = plan.repo
    places = [gate_file(repo, config)]
    if team := team_runner(repo):
        places += [team[1], *(f"{team[1]}/{stage}" for stage in STAGES.values())]
    files = (repo.absolute(place) for place in places if place and plan.may_write(place))
    marked = PLACEHOLDER.encode()
    return [file for file in files if os.path.isfile(file) and marked in repo.read_bytes(file)]


def _has_placeholder(text: str) -> bool:
    return requirement(None) in text or action_reference(None) in text


def _filled(text: str, source: Origin | None) -> str:
    spellings = {spell(None): spell(source) for spell in (requirement, action_reference)}
    pattern = "|".join(map(re.escape, spellings))
    return re.sub(rf"(?:{pattern})(?![\w@./-])", lambda found: spellings[found[0]], text)
