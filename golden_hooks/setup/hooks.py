"""Plan the hooks: a pre-commit entry if the repository uses it, otherwise plain git hooks."""

from __future__ import annotations

import os
import re
import shutil
from collections.abc import Sequence

from golden_hooks import layout
from golden_hooks.config.presets import PRESETS
from golden_hooks.environment import installed_program, program
from golden_hooks.git.hooks import hook_script
from golden_hooks.runners import husky
from golden_hooks.runners.installed import has_pre_commit, runs_us
from golden_hooks.runners.precommit import PRE_COMMIT_CONFIG, PreCommitConfig
from golden_hooks.runners.scripts import is_stale_call
from golden_hooks.runners.stages import STAGES
from golden_hooks.setup.plan import Plan
from golden_hooks.setup.runners.precommit import EditableConfig, entry_text
from golden_hooks.setup.source import Origin

_OWN_FILES = r"(^|/)\.(golden|rewind)/"


def wanted_hooks(runner: PreCommitConfig, trailers: bool) -> list[str]:
    """The hook ids to install. The push hook is wanted only if the runner's config lists it."""
    optional = {
        "golden-trailer": trailers,
        "golden-hooks-push": "pre-push" in runner.our_stages,
    }
    return [hook_id for hook_id in STAGES if optional.get(hook_id, True)]


def plan_runner_entry(
    plan: Plan,
    hook_ids: Sequence[str],
    source: Origin | None,
    presets: Sequence[str],
    guarded: Sequence[str],
) -> None:
    original = EditableConfig(plan.read(PRE_COMMIT_CONFIG) or "")
    pattern = "|".join([_OWN_FILES, *(PRESETS[name].fixer_exclude for name in presets)])
    future = f"{layout.GOLDEN}/new/{layout.OUTPUT}"
    text = original.with_fixers_excluding(pattern, [future, *guarded])
    done = ["kept white-space fixers off the baselines"] if text != original.text else []
    if missing := [name for name in hook_ids if STAGES[name] not in original.our_stages]:
        entry = entry_text(missing, source, program())
        if extended := EditableConfig(text).with_entry(entry):
            text = extended
            done.insert(0, f"added {' and '.join(missing)}")
            if source is None:
                plan.advice.append(
                    f"The entry in {PRE_COMMIT_CONFIG} calls an installed golden-hooks. For one "
                    "that pre-commit installs for everyone, use --source URL --rev REF instead."
                )
        else:
            plan.advice.append(f"Add this to `repos` in {PRE_COMMIT_CONFIG}:\n{entry}")
    if done:
        plan.write(PRE_COMMIT_CONFIG, text, ", ".join(done))
    else:
        plan.kept.append(PRE_COMMIT_CONFIG)
    for hook_id in hook_ids:
        _plan_runner_install(plan, STAGES[hook_id])


def plan_plain_hook(plan: Plan, stage: str) -> None:
    if runs_us(plan.repo, stage):
        plan.kept.append(f"the {stage} hook")
        return
    script = husky.user_script(plan.repo, stage) or hook_script(plan.repo, stage)
    # A hook in the work tree is shared with people whose paths differ.
    shared = not plan.repo.relative(script).startswith((".git/", "../"))
    arguments = {"commit-msg": ' "$1"', "pre-push": ' "$@"'}.get(stage, "")
    line = f"{program() if shared else installed_program()} hook {stage}{arguments} || exit $?\n"
    text = plan.read(script) if plan.may_write(script) and not os.path.islink(script) else "#!"
    text = text and "\n".join(old for old in text.split("\n") if not is_stale_call(old, stage))
    first, _, rest = (text or "#!/bin/sh\n").partition("\n")
    if not first.startswith("#!"):
        plan.write(script, line + (text or ""), "runs golden-hooks first", executable=True)
    elif re.search(r"\b(ba|da|z|k)?sh\b", first):
        # First, because the script may end in `exec` or `exit`.
        plan.write(script, f"{first}\n{line}{rest}", "runs golden-hooks first", executable=True)
    else:
        plan.advice.append(
            f"{script} is not this repository's own shell script. Make it run:\n{line}"
        )


def _plan_runner_install(plan: Plan, stage: str) -> None:
    if has_pre_commit(plan.repo, stage):
        plan.kept.append(f"the {stage} hook")
        return
    runner = next(filter(shutil.which, ("pre-commit", "prek")), None)
    # pre-commit refuses to install beside core.hooksPath.
    if runner and not plan.repo.settings("core.hooksPath"):
        plan.commands.append([runner, "install", "--hook-type", stage])
    else:
        plan_plain_hook(plan, stage)
