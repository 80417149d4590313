"""Create or replace a family: every member is captured before any is stored."""

from __future__ import annotations

from golden_hooks.baselines import freeze_checks
from golden_hooks.baselines.families import Chosen, family_named, inputs_of
from golden_hooks.baselines.format.family import membership, succeeding
from golden_hooks.baselines.format.meta import Meta
from golden_hooks.baselines.format.names import family_name_problem
from golden_hooks.baselines.format.store import already_exists, names_in
from golden_hooks.baselines.freeze import FreezeRequest
from golden_hooks.baselines.locate import Project
from golden_hooks.baselines.plans import Plan
from golden_hooks.common.errors import UsageError
from golden_hooks.common.template import PLACEHOLDER


def plan_family(project: Project, request: FreezeRequest) -> Plan:
    name, settings, leeway = request.name, request.meta, request.leeway
    if problem := family_name_problem(name):
        raise UsageError(f"the name '{name}' {problem}", "choose another")
    itself = freeze_checks.new_baseline(project, name)
    if name in names_in(project.home):
        raise UsageError(f"the baseline '{name}' already exists", "give the family another name")
    family = family_named(project, name)
    if family and not (request.replace or leeway.force):
        raise already_exists("family", name)
    require_usable(project, project.home, settings)
    inputs = inputs_of(project, project.home, settings)
    plan = Plan(project, leeway)
    if family is None:
        plan.add(itself, settings, inputs)
        if family_named(project, name):  # Another run has frozen it in the meantime.
            raise already_exists("family", name)
        return plan
    chosen = Chosen(itself, family, frozenset(family.members))
    plan.reshape(chosen, succeeding(settings, family), inputs, update=True)
    return plan


def require_usable(project: Project, home: str, settings: Meta) -> None:
    if PLACEHOLDER not in membership(settings).command:
        raise UsageError(
            f"the command of a family must hold {PLACEHOLDER}", "put it where the file's path goes"
        )
    freeze_checks.require_inputs(project, home, settings)
