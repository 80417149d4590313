"""CODEOWNERS entries for the markers, and for the files that can switch the guard off."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from golden_hooks.common import layout
from golden_hooks.common.errors import UsageError
from golden_hooks.config import Config
from golden_hooks.findings import Finding, Report
from golden_hooks.git.repository import Repository
from golden_hooks.git.snapshot import Snapshot
from golden_hooks.setup.codeowners import (
    ANY_MARKER,
    PLACES,
    CodeOwners,
    find_codeowners,
    is_owner,
    pattern_for,
)
from golden_hooks.setup.edits.lines import with_block, without_blocks
from golden_hooks.setup.parts.ci import GITEA_FAMILY, forge_name, gate_file, is_guess
from golden_hooks.setup.parts.hooks import team_runner
from golden_hooks.setup.plan import InitRequest, SetupPlan, run_init
from golden_hooks.setup.tools import gitea, github, gitlab, hooks_path, husky
from golden_hooks.setup.tools.agents import AGENT_SETTINGS
from golden_hooks.setup.tools.precommit import PRE_COMMIT_CONFIG

# All workflows need an owner, as any of them can report a check with the required name.
_WORKFLOWS = {"github": (github.FOLDER,), "gitlab": (), "gitea": gitea.FOLDERS}
_SETTING = {
    "github": 'turn on "Require review from Code Owners" in the rules of each main line',
    "gitlab": 'turn on "Code owner approval" for each protected branch, which needs GitLab Premium',
    "gitea": 'turn on "Block merge on official review requests" for each protected branch',
}


def install(plan: SetupPlan, request: InitRequest, config: Config) -> None:
    if not request.owners:
        return
    if (forge := _dialect(request.ci or forge_name(plan.repo))) is None:
        fix = "say which with --ci github|gitlab|gitea|forgejo"
        raise UsageError("--owners needs a known forge", fix)
    _require_owners(forge, request.owners)
    place, text = find_codeowners(forge, plan.read) or (f".{forge}/CODEOWNERS", "")
    workflows = [f"{folder}/" for folder in _WORKFLOWS[forge]]
    new_gate = f"{workflows[0]}{layout.WORKFLOW}" if workflows else gitlab.CONFIG
    gate = gate_file(plan.repo, config) or new_gate
    paths = [f"{layout.UPDATES}/", f"{layout.ACCEPTED}/", layout.CONFIG, gate]
    shared = [place, *workflows, *_hook_files(plan)]
    if forge == "github":
        # The last match wins on GitHub, so leave out the paths that already have their own owners.
        theirs = CodeOwners(forge, without_blocks(f"{text}\n"))
        shared = [path for path in shared if not _is_claimed(plan.repo, theirs, path)]
    # Also own the places that the forge reads first, as a new file there would override this one.
    paths += [*shared, *PLACES[forge][: PLACES[forge].index(place)]]
    owned = [folder for folder in workflows if folder in paths]
    paths = [path for path in paths if not any(_is_below(path, folder) for folder in owned)]
    who = " ".join(request.owners)
    lines = [f"{pattern_for(forge, path)} {who}" for path in dict.fromkeys(paths)]
    if forge == "gitlab":
        lines.insert(0, "[golden-hooks]")
    plan.add(place, lambda old: with_block(old, lines), f"markers are owned by {who}")
    plan.kept.append(place)
    plan.advice.append(f"To make the code owners binding, {_SETTING[forge]}.")
    now = CodeOwners(forge, plan.read(place) or "").deciding(ANY_MARKER)
    if request.owners not in (entry.owners for entry in now):
        plan.advice.append(f"A later line of {place} overrides the owners of markers. Move it up.")


def examine(repo: Repository, config: Config) -> Report:
    if (forge := _dialect(forge_name(repo))) is None:
        return Report()
    # Read through a plan, which handles a BOM, CRLF and sparse checkouts.
    place, text = find_codeowners(forge, SetupPlan(repo).read) or ("", "")
    owners = CodeOwners(forge, text)
    if not (approvers := owners.approvers(ANY_MARKER)):
        message = "no code owner answers for markers, so whoever commits can approve alone"
        hint = f"{run_init()} --owners @TEAM"
        if is_guess(repo):
            hint = f"If this is Gitea or GitLab, say so with --ci.\n{hint}"
        return Report((Finding.of("owners-missing", place, message, hint=hint),))
    switches = [f"{layout.ACCEPTED}/", layout.CONFIG, place, gate_file(repo, config)]
    unowned = [path for path in switches if path and not owners.deciding(_sample(path))]
    but = f", but no one for {', '.join(unowned)}" if unowned else ""
    guess = "if the forge is GitHub, then " if is_guess(repo) else ""
    return Report(notes=(f"{guess}by {place}, {approvers} must answer for markers{but}",))


def remove(plan: SetupPlan) -> None:
    for place in dict.fromkeys(place for places in PLACES.values() for place in places):
        plan.take_out(place, without_blocks, "took out the owners of markers")


def _dialect(forge: str | None) -> str | None:
    """The forge whose rules for CODEOWNERS apply. Forgejo follows Gitea's."""
    return "gitea" if forge in GITEA_FAMILY else forge


def _require_owners(forge: str, owners: Sequence[str]) -> None:
    for owner in owners:
        if not is_owner(forge, owner):
            forms = "@user or @org/team" + ", or an email address" * (forge != "gitea")
            raise UsageError(f"'{owner}' cannot be a code owner", f"write {forms}")


def _hook_files(plan: SetupPlan) -> Iterator[str]:
    """The committed files that start the hooks, but not package.json, which changes often."""
    repo = plan.repo
    runner, found = team_runner(repo) or (None, ".")
    place = repo.relative(repo.absolute(found))
    if place.split("/")[0] not in ("package.json", ".git", "..", ".", ""):
        yield f"{place}/" if runner in (husky, hooks_path) else place
    for file in (PRE_COMMIT_CONFIG, *(settings.file for settings in AGENT_SETTINGS.values())):
        if plan.may_write(file) and "golden-hooks" in (plan.read(file) or ""):
            yield file


def _is_claimed(repo: Repository, owners: CodeOwners, path: str) -> bool:
    """Whether a line other than the catch-all `*` owns the path, or a file under it."""
    files = [file for file, _ in Snapshot.of_index(repo).starting_with(path)]
    entries = (entry for file in (_sample(path), *files) for entry in owners.deciding(file))
    return any(entry.pattern.strip("/*") for entry in entries)


def _sample(path: str) -> str:
    return f"{path}any-file" if path.endswith("/") else path


def _is_below(path: str, folder: str) -> bool:
    return path != folder and path.startswith(folder)
