"""The CI job: pick the repository's forge, add the job there, and check that it blocks merges."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator, Sequence
from typing import Protocol

from golden_hooks.common.text import shell_word
from golden_hooks.config import Config
from golden_hooks.findings import Finding, Report
from golden_hooks.git.branches.main_lines import default_branch_name
from golden_hooks.git.repository import Repository
from golden_hooks.git.worktree import left_behind
from golden_hooks.setup.parts.hooks import team_runner
from golden_hooks.setup.plan import InitRequest, SetupPlan, run_init
from golden_hooks.setup.source import (
    PLACEHOLDER,
    SOURCE_OPTIONS,
    Origin,
    installed_source,
    pinned_revision,
)
from golden_hooks.setup.tools import forgejo, gitea, github, gitlab, other_ci, precommit
from golden_hooks.setup.tools.ci_jobs import CiJob


class Forge(Protocol):
    """The members of a forge's module in `tools`.

    `lines` are the main lines, as names or globs, with the default branch first.
    """

    NAME: str
    REQUESTS: str
    """The forge's term, such as "pull requests"."""

    def has_files(self, repo: Repository) -> bool:
        """Whether the repository has CI files for this forge, other than the one `init` writes."""

    def jobs(self, repo: Repository, lines: Sequence[str]) -> Iterator[CiJob]: ...

    def add(self, plan: SetupPlan, lines: Sequence[str], source: Origin | None) -> None: ...

    def remove(self, plan: SetupPlan) -> None: ...


FORGES: dict[str, Forge] = {"github": github, "gitlab": gitlab, "gitea": gitea, "forgejo": forgejo}
GITEA_FAMILY = ("gitea", "forgejo")
_HOSTS: dict[str, Forge] = {
    **FORGES,
    **dict.fromkeys(forgejo.HOSTS, forgejo),
    **dict.fromkeys(other_ci.HOSTS, other_ci),
}
"""The words in a host's name that tell its forge."""
_GUESS = "no remote names a forge, so GitHub is a guess"
_OTHER_FORGES = "For another forge, run init with --ci gitlab, --ci gitea or --ci forgejo."


def install(plan: SetupPlan, request: InitRequest, config: Config) -> None:
    repo, lines = plan.repo, _main_lines(plan.repo, config)
    forges = [FORGES[request.ci]] if request.ci else _forges_in_use(repo)
    found = _best_job(repo, forges if request.ci else [*forges, other_ci], lines)
    if found is None:
        forges[0].add(plan, lines, request.source)
        if not request.ci and is_guess(repo):
            plan.advice.append(f"The job is for GitHub: {_GUESS}. {_OTHER_FORGES}")
        return
    corrects_guess = request.ci in GITEA_FAMILY and is_guess(repo)
    if corrects_guess and github.is_as_written(plan, found[1], lines):
        gitea.convert(plan, found[1], lines, request.source)
        return
    plan.kept.append(found[1].path)
    if corrects_guess:
        plan.advice.append(
            f"{forges[0].NAME} runs that workflow, but shows its report only with `comment: true`, "
            "and takes no `html: true`. So that `doctor` can tell it from one for GitHub, "
            f"move {github.FOLDER}/ to .{request.ci}/workflows/."
        )
    plan.advice += [
        f"{fault.path}: {fault.message}. {fault.hint}" for fault in _gaps(*found, lines)
    ]


def examine(repo: Repository, config: Config) -> Report:
    report = _examine_job(repo, config)
    guess = [f"{_GUESS}; Gitea and GitLab read other files"] if is_guess(repo) else []
    return report._replace(notes=(*guess, *report.notes))


def _examine_job(repo: Repository, config: Config) -> Report:
    lines, forges = _main_lines(repo, config), _forges_in_use(repo)
    nowhere = "the gate runs nowhere: a rebase or --no-verify gets past the hooks"
    if (found := _best_job(repo, [*forges, other_ci], lines)) is None:
        where = "CI" if forges[0] is other_ci else forges[0].NAME
        message = f"no {where} job runs golden-hooks, and git skips hooks on rebase and --no-verify"
        return Report((Finding.of("ci-missing", "", message, hint=run_init()),), notes=(nowhere,))
    forge, job = found
    unfinished = list(unfilled_source(job.path, job.installs))
    findings = [*_gaps(forge, job, lines), *differing_versions(repo, job), *unfinished]
    if rule := left_behind(repo, [job.path]).get(job.path):
        message = f"the ignore rule '{rule.pattern}' keeps the job out of commits"
        hint = f"Run: git add --force {shell_word(job.path)}"
        findings.append(Finding.of("ci-missing", job.path, message, hint=hint))
    events = [forge.REQUESTS] if job.requests else []
    events += [f"pushes to {', '.join(job.pushes)}"] if job.pushes else []
    if unfinished or rule or not job.blocks or not events:
        return Report(tuple(findings), notes=(nowhere,))
    where = f"the gate runs in {job.path}, on {' and on '.join(events)}"
    if job.pushes is None:
        where = f"the job is in {job.path}, but when it runs was not checked"
    return Report(tuple(findings), notes=(where,))


def remove(plan: SetupPlan) -> None:
    for forge in (*FORGES.values(), other_ci):
        before = len(plan.edits)
        forge.remove(plan)
        edited = plan.edits[before:]
        if edited and forge in (github, gitea):
            plan.advice.append(
                "If the check `verify` is required, drop that requirement before you merge this: "
                "a pull request that removes the job never reports it."
            )
        if edited and forge is gitlab:
            plan.advice.append(
                'If no other job is left, turn off "Pipelines must succeed" before you merge this.'
            )
        for job in forge.jobs(plan.repo, ["main"]):
            if job.path not in plan.team_files:
                plan.advice.append(f"{job.path} has a job that init did not add. Edit it yourself.")


def forge_name(repo: Repository) -> str | None:
    """The key in `FORGES` of the forge that the repository uses; None for any other."""
    forge = _forges_in_use(repo)[0]
    return next((name for name, known in FORGES.items() if known is forge), None)


def is_guess(repo: Repository) -> bool:
    """Whether the forge is taken for GitHub with no sign of it. Gitea reads `.github/` too."""
    return not _hosting_forges(repo) and _forges_in_use(repo)[0] is github


def gate_file(repo: Repository, config: Config) -> str | None:
    """The CI file whose job runs golden-hooks."""
    job = _gate(repo, config)
    return job.path if job else None


def gate_action(repo: Repository, config: Config) -> str | None:
    """The `uses:` of the job that runs golden-hooks, if it names a place and a revision."""
    job = _gate(repo, config)
    is_named = job and re.fullmatch(r"[^\s@]+@\S+", job.installs)
    return job.installs if job and is_named and PLACEHOLDER not in job.installs else None


def _gate(repo: Repository, config: Config) -> CiJob | None:
    found = _best_job(repo, [*_forges_in_use(repo), other_ci], _main_lines(repo, config))
    return found[1] if found else None


def unfilled_source(path: str, text: str) -> Iterator[Finding]:
    if re.search(rf"(?m)^[^#\n]*{PLACEHOLDER}", text):
        message = f"the job still names the placeholder {PLACEHOLDER}"
        hint = f"Name the place where you keep golden-hooks. {run_init()} {SOURCE_OPTIONS}"
        yield Finding.of("ci-missing", path, message, hint=hint)


def differing_versions(repo: Repository, job: CiJob) -> Iterator[Finding]:
    """Report if the hook and the CI job are pinned to different revisions of golden-hooks."""
    if (wanted := pinned_revision(job.installs)) is None:
        return
    for where, names in _hook_revisions(repo):
        if not any(_same(name, wanted) for name in names):
            message = f"CI is pinned to {wanted}, and {where} to {names[0]}"
            hint = "Pin both to one revision, or their verdicts may differ."
            yield Finding.of("versions-differ", job.path, message, hint=hint)


def other_pins(repo: Repository, config: Config, wanted: str) -> Iterator[tuple[str, str]]:
    """The CI job and the hook, each with its revision, if that is not the wanted one."""
    job = _gate(repo, config)
    pins = [(job.path, pinned_revision(job.installs)) if job else None, _hook_pin(repo)]
    for file, revision, *_ in filter(None, pins):
        if revision and not _same(revision, wanted):
            yield file, revision


def _main_lines(repo: Repository, config: Config) -> list[str]:
    guess = repo.branches.current or next(iter(config.main_lines), "main")
    default = default_branch_name(repo, config) or guess
    return list(dict.fromkeys([default, *config.main_lines]))


def _forges_in_use(repo: Repository) -> list[Forge]:
    """Guess the forges from the remotes' hosts, or else from the CI files. Likeliest first."""
    hosted = _hosting_forges(repo)
    with_files: list[Forge] = [
        forge for forge in (gitlab, forgejo, gitea, github, other_ci) if forge.has_files(repo)
    ]
    if not hosted and (gitea in with_files or forgejo in with_files):
        # Both read `.github/`, and Forgejo reads `.gitea/`, unless their own folders hide those.
        hidden = (github, gitea) if forgejo in with_files else (github,)
        return [forge for forge in with_files if forge not in hidden]
    # If one remote is a mirror, prefer the forge that has CI files.
    return [forge for forge in hosted if forge in with_files] or hosted or with_files or [github]


def _hosting_forges(repo: Repository) -> list[Forge]:
    remotes = sorted(repo.recall("remote").split("\n"), key=lambda name: name != "origin")
    urls = [url for name in remotes if name for url in repo.settings(f"remote.{name}.url")]
    hosts = [
        match[1]
        for url in urls
        if (match := re.match(r"(?:[\w+]+://)?(?:[^/]*@)?([^/:]+)[:/]", url))
    ]
    return [forge for host in hosts for sign, forge in _HOSTS.items() if sign in host.lower()]


def _best_job(
    repo: Repository, forges: Sequence[Forge], lines: Sequence[str]
) -> tuple[Forge, CiJob] | None:
    """The job that best serves as the gate. Its `pushes` include those that other jobs check."""
    found = [(forge, job) for forge in forges for job in forge.jobs(repo, lines)]
    if not found:
        return None
    forge, best = max(found, key=lambda pair: (pair[1].blocks, pair[1].requests))
    if best.pushes is None:
        return forge, best
    pushes = {line for _, job in found if job.blocks or job is best for line in job.pushes or ()}
    best = best._replace(pushes=tuple(line for line in lines if line in pushes))
    if any(_gaps(forge, best, lines)):
        # A job whose triggers were not checked may cover the rest.
        for owner, job in found:
            if owner is forge and job.blocks and job.pushes is None:
                return forge, job
    return forge, best


def _gaps(forge: Forge, job: CiJob, lines: Sequence[str]) -> Iterator[Finding]:
    """Report the ways in which a change could get past the job."""
    if not job.blocks:
        message = "the job is turned off, or passes even if golden-hooks refuses"
        yield Finding.of("ci-missing", job.path, message, hint="Let it fail the pipeline.")
    if not job.requests:
        message = f"the job does not run on all {forge.REQUESTS} for {', '.join(lines)}"
        yield Finding.of("ci-missing", job.path, message, hint="Widen its triggers.")
    if job.pushes is not None and (missing := [line for line in lines if line not in job.pushes]):
        message = f"the job does not run on pushes to {', '.join(missing)}"
        hint = "Name the repository's main lines in its triggers."
        yield Finding.of("ci-missing", job.path, message, hint=hint)


def _hook_pin(repo: Repository) -> tuple[str, str, bool] | None:
    """The file that pins the hook, the revision, and whether the runner installs that itself."""
    runner, place = team_runner(repo) or (None, "")
    if runner is precommit and (revision := precommit.pinned_revision(repo, place)):
        return place, revision, True
    file = f"{place}/pre-commit" if os.path.isdir(repo.absolute(place)) else place
    if runner and (revision := pinned_revision(repo.read_text(repo.absolute(file)))):
        return file, revision, False
    return None


def _hook_revisions(repo: Repository) -> Iterator[tuple[str, list[str]]]:
    """Each place that pins the hook's revision, with that revision's commit id or tag."""
    if pin := _hook_pin(repo):
        file, revision, is_installed = pin
        yield file if is_installed else f"the install command in {file}", [revision]
        if is_installed:
            return
    if copy := installed_source():
        yield "the installed copy", [copy.rev, *filter(None, [copy.requested])]


def _same(one: str, other: str) -> bool:
    """Whether two revisions are equal, or one is an abbreviation of the other."""
    short, long = sorted((one, other), key=len)
    return short == long or bool(re.fullmatch(r"[0-9a-f]{7,}", short) and long.startswith(short))
