"""The job goes to the forge that the team uses, and `doctor` says truthfully where it runs."""

import json

import pytest

from golden_hooks.setup.edits.documents import parse_document
from golden_hooks.setup.source import Origin
from golden_hooks.setup.tools.gitlab import job_text
from tests.guard.project import CONFIG
from tests.setup.team import SNAPSHOT, SOURCE, Team

GITLAB = ".gitlab-ci.yml"
WORKFLOW = ".github/workflows/golden-hooks.yml"
GITEA, FORGEJO = (WORKFLOW.replace("github", forge) for forge in ("gitea", "forgejo"))
THEIRS = {GITLAB: "stages: [build, check]\nunit:\n  stage: check\n  script: [go test ./...]\n"}
RELEASES = {CONFIG: 'main_lines = ["main", "release/*"]\n[guard]\npresets = ["go"]\n'}
ZEROS = "0" * 40


@pytest.mark.parametrize(
    ("remote", "files", "wish", "written"),
    [
        ("https://gitlab.example.invalid/org/x.git", {".github/workflows/a.yml": ""}, None, GITLAB),
        ("git@github.com:org/gitlab.git", THEIRS, None, WORKFLOW),
        ("git@git.example.invalid:org/x.git", THEIRS, None, GITLAB),
        ("git@github.com:org/x.git", {}, "gitlab", GITLAB),
        ("https://codeberg.org/org/x.git", {}, None, FORGEJO),
        ("git@git.example.invalid:org/x.git", {".gitea/issue_template.md": ""}, None, GITEA),
        ("git@forgejo.example.invalid:o/x", {".forgejo/workflows/a.yml": ""}, None, FORGEJO),
        ("git@git.example.invalid:org/x.git", {".github/workflows/a.yml": ""}, "gitea", WORKFLOW),
        ("git@git.example.invalid:org/x.git", {".gitea/workflows/a.yml": ""}, "forgejo", GITEA),
        ("git@bitbucket.org:org/x.git", {}, None, None),
        ("../x.git", {"Jenkinsfile": ""}, None, None),
    ],
)
def test_the_forge_is_told_from_remotes_and_files(tmp_path, remote, files, wish, written):
    team = Team.having(tmp_path, files)
    team.git("remote", "add", "origin", remote)
    advice = "".join(team.init(ci=wish).advice)
    jobs = [name for name, data in team.own_files().items() if b"golden-hooks" in data]
    assert jobs == [written] * bool(written)
    assert ("golden-hooks verify --all --base origin/main" in advice) is not bool(written)
    assert "guess" not in advice + "".join(team.doctor().notes)


def test_a_guessed_forge_is_called_a_guess_until_it_is_named(tmp_path):
    team = Team.having(tmp_path, {})
    team.git("remote", "add", "origin", "git@git.example.invalid:org/x.git")
    assert "GitHub is a guess" in "".join(team.init().advice)
    assert "GitHub is a guess" in team.doctor().notes[-2]
    assert "persist-credentials: false" in team.read(WORKFLOW)
    team.write(WORKFLOW, f"{team.read(WORKFLOW)}      - run: make\n")
    assert "move .github/workflows/" in "".join(team.init(ci="gitea").advice)
    (team / ".github").rename(team / ".gitea")
    assert "guess" not in "".join(team.doctor().notes)
    assert team.doctor().notes[-1].startswith(f"the gate runs in {GITEA}")


def test_forgejo_gets_both_workflows_in_its_own_folder_and_the_owners_of_gitea(tmp_path):
    team = Team.having(tmp_path, {})
    before = team.own_files()
    team.init(ci="forgejo", comment_approvals=True, owners=("@ann",))
    assert "comment: true" in team.read(FORGEJO)
    assert "uses: https://" in team.read(FORGEJO.replace(".yml", "-approve.yml"))
    assert "[.]forgejo/workflows/.+ @ann" in team.read(".gitea/CODEOWNERS")
    assert f"the gate runs in {FORGEJO}" in "".join(team.doctor().notes)
    assert not team.faults("owners-missing") and not team.init().edits
    assert "did not add" not in "".join(team.uninstall().advice)
    assert team.own_files() == before


@pytest.mark.parametrize(("forge", "comments_first"), [("gitea", False), ("forgejo", True)])
def test_naming_the_forge_after_a_guess_gives_both_workflows_the_source(
    tmp_path, forge, comments_first
):
    team, source = Team.having(tmp_path, {}), Origin("https://git.example/o/golden-hooks", "v3")
    team.init(source, comment_approvals=comments_first)
    team.init(source, ci=forge)
    team.init(None, comment_approvals=True)
    assert f"uses: {source.url}@v3\n        with:\n          comment: true" in team.read(WORKFLOW)
    assert f"uses: {source.url}/approve@v3" in team.read(WORKFLOW.replace(".yml", "-approve.yml"))
    assert not team.faults("ci-missing") and "guess" not in "".join(team.doctor().notes)


@pytest.mark.parametrize("theirs", [GITEA, WORKFLOW])
def test_gitea_does_not_read_the_folder_of_forgejo(tmp_path, theirs):
    files = (path.replace("golden-hooks", "a") for path in (FORGEJO, theirs))
    team = Team.having(tmp_path, dict.fromkeys(files, ""))
    before = team.own_files()
    team.init(ci="gitea", comment_approvals=True)
    assert team.read(theirs.replace(".yml", "-approve.yml")) and not team.init().edits
    assert f"the gate runs in {theirs}" in "".join(team.doctor().notes)
    team.uninstall()
    assert team.own_files() == before


def test_on_forgejo_its_own_folder_turns_off_a_gate_in_that_of_gitea(tmp_path):
    team = Team.having(tmp_path, {".gitea/workflows/a.yml": ""})
    team.init(ci="forgejo")
    team.write(".forgejo/workflows/b.yml", "")
    assert "no Forgejo job" in team.faults("ci-missing")[0]


def test_on_gitea_a_new_folder_of_workflows_turns_the_gate_off(tmp_path):
    team = Team.having(tmp_path, {".github/workflows/a.yml": ""})
    before = team.own_files()
    team.init(ci="gitea")
    assert not team.faults("ci-missing")
    team.write(".gitea/workflows/b.yml", "")
    assert "no Gitea job" in team.faults("ci-missing")[0]
    team.remove(".gitea")
    assert "did not add" not in "".join(team.uninstall().advice)
    assert team.own_files() == before


@pytest.mark.parametrize(
    ("url", "action"),
    [
        ("http://me@git.example.invalid:3000/o/gh.git", "http://git.example.invalid:3000/o/gh@v1"),
        ("git@git.example.invalid:o/gh.git", "https://git.example.invalid/o/gh@v1"),
        ("ssh://git@git.example.invalid:2222/o/gh", "https://git.example.invalid/o/gh@v1"),
    ],
)
def test_gitea_takes_the_action_from_any_host_that_is_named_later(tmp_path, url, action):
    team = Team.having(tmp_path, {})
    team.init(None, ci="gitea")
    assert "placeholder" in team.faults("ci-missing")[0]
    team.init(Origin(url, "v1"), source_given=True)
    assert f"- uses: {action}\n" in team.read(GITEA)


def test_a_workflow_is_no_gate_on_gitlab(tmp_path):
    team = Team.having(tmp_path, THEIRS)
    team.init(ci="github")
    assert "no GitLab job" in team.faults("ci-missing")[0]
    assert team.doctor().notes[-1].startswith("the gate runs nowhere")


@pytest.mark.parametrize(
    ("forge", "file", "schema", "requests"),
    [("gitlab", GITLAB, "gitlab-ci", "merge"), ("github", WORKFLOW, "github-workflows", "pull")],
)
def test_the_job_is_valid_and_names_the_main_lines(tmp_path, forge, file, schema, requests):
    team = Team.having(tmp_path, RELEASES | (THEIRS if forge == "gitlab" else {}))
    team.init()
    team.run("check-jsonschema", "--builtin-schema", f"vendor.{schema}", file)
    where = f"the gate runs in {file}, on {requests} requests and on pushes to main, release/*"
    assert team.doctor().notes[-1] == where
    team.replace(CONFIG, "release/*", "stable")
    assert team.faults("ci-missing") == ["the job does not run on pushes to stable"]


def test_the_workflow_names_the_only_branch(tmp_path):
    team = Team.having(tmp_path / "team", {})
    team.git("branch", "--move", "trunk")
    clone = Team(team.clone(tmp_path / "clone").path)
    clone.init()
    assert "branches: [trunk]" in clone.read(WORKFLOW)


@pytest.mark.parametrize(
    ("file", "old", "new"),
    [
        (GITLAB, "  needs: []\n", "  allow_failure: true\n"),
        (GITLAB, "  needs: []\n", "  when: manual\n"),
        (GITLAB, "\ngolden-hooks:", "\n.golden-hooks:"),
        (GITLAB, "--output golden-hooks.json", "|| true"),
        (WORKFLOW, "    steps:", "    continue-on-error: true\n    steps:"),
        (WORKFLOW, "    steps:", "    if: ${{ false }}\n    steps:"),
    ],
)
def test_a_job_that_cannot_refuse_is_no_gate(tmp_path, file, old, new):
    team = Team.having(tmp_path, THEIRS if file == GITLAB else {})
    team.init()
    team.replace(file, old, new)
    report = team.doctor()
    assert "ci-missing" in [found.rule for found in report.findings]
    assert report.notes[-1].startswith("the gate runs nowhere")


@pytest.mark.parametrize(
    ("files", "job"),
    [({".pre-commit-config.yaml": ""}, WORKFLOW), (THEIRS | {"lefthook.yml": ""}, GITLAB)],
)
def test_the_hook_and_ci_are_pinned_to_one_revision(tmp_path, files, job):
    team = Team.having(tmp_path, files)
    team.init()
    assert not team.faults("versions-differ")
    team.replace(job, "@v1.0", "@v2.0")
    assert "CI is pinned to v2.0" in team.faults("versions-differ")[0]


def pipeline(team, text=None, **variables):
    """Run the job's script on what is checked out, as the runner does. Returns the rules found."""
    job = parse_document(text or team.read(GITLAB), GITLAB)["golden-hooks"]
    variables = {"CI_DEFAULT_BRANCH": "main", "CI_COMMIT_BEFORE_SHA": ZEROS, **variables}
    done = team.run("bash", "-eo", "pipefail", "-c", job["script"][0], env=variables, code=None)
    assert "<html" in team.read(job["artifacts"]["paths"][0])
    items = json.loads(team.read(job["artifacts"]["reports"]["codequality"]))
    team.git("clean", "--force")
    return done.returncode, [item["check_name"] for item in items]


def test_the_gitlab_job_in_each_kind_of_pipeline(tmp_path):
    team = Team.having(tmp_path, THEIRS)
    assert "workflow:" in "".join(team.init().advice)
    fork = team.save()
    team.write(SNAPSHOT, "main's own, whose marker was pruned\n")
    target = team.save()
    team.git("update-ref", "refs/remotes/origin/main", target)
    refused, passed = (1, ["unmarked-update"]), (0, [])
    assert pipeline(team, CI_COMMIT_BRANCH="main", CI_COMMIT_BEFORE_SHA=fork) == refused
    assert pipeline(team, CI_COMMIT_BRANCH="main") == passed  # Scheduled.

    team.git("checkout", "--quiet", "--detach", fork)
    assert pipeline(team, CI_COMMIT_BRANCH="main", CI_COMMIT_BEFORE_SHA=target) == refused
    team.git("checkout", "--quiet", "main")

    request = {"CI_MERGE_REQUEST_IID": "1", "CI_MERGE_REQUEST_DIFF_BASE_SHA": fork}
    assert pipeline(team, **request, CI_MERGE_REQUEST_TARGET_BRANCH_SHA="") == refused
    team.git("checkout", "--quiet", "--detach", fork)
    team.write("README.md", "hello\n")
    team.save()
    team.git("merge", "--quiet", "--no-verify", "--no-edit", target)
    assert pipeline(team, **request, CI_MERGE_REQUEST_TARGET_BRANCH_SHA=target) == passed


def test_the_gitlab_job_keeps_a_patch_of_drifted_baselines(tmp_path):
    team = Team.having(tmp_path, THEIRS)
    team.write_baseline("total", "1\n", "echo 2")
    team.git("update-ref", "refs/remotes/origin/main", team.commit())
    job = parse_document(job_text({}, ["main"], SOURCE), GITLAB)["golden-hooks"]
    team.run("bash", "-ec", job["script"][0], env={"CI_DEFAULT_BRANCH": "main"}, code=1)
    team.git("apply", "--index", job["artifacts"]["paths"][1])
    assert team.read(".golden/total/output.txt") == "2\n"


def test_with_branch_pipelines_only_a_second_push_is_still_refused(tmp_path):
    team = Team.having(tmp_path, RELEASES)
    team.git("update-ref", "refs/remotes/origin/main", "HEAD")
    first = team.commit(files={SNAPSHOT: "new\n"})
    team.commit(files={"README.md": "hello\n"})
    config = {"workflow": {"rules": [{"if": "$CI_COMMIT_BRANCH"}]}}
    text = job_text(config, ["main", "release/*"], SOURCE)
    rules = parse_document(text, GITLAB)["golden-hooks"]["rules"]
    assert rules == [{"if": "$CI_MERGE_REQUEST_IID"}, {"if": "$CI_COMMIT_BRANCH"}]
    assert pipeline(team, text, CI_COMMIT_BRANCH="topic", CI_COMMIT_BEFORE_SHA=first)[0] == 1
    assert pipeline(team, text, CI_COMMIT_BRANCH="release/1", CI_COMMIT_BEFORE_SHA=first)[0] == 0


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("stages:", "workflow: {rules: [{if: $CI_COMMIT_TAG}]}\nstages:"),
        ("- if: $CI_MERGE_REQUEST_IID", "- if: $CI_MERGE_REQUEST_IID && $CI_COMMIT_TAG"),
        ("- if: $CI_MERGE_REQUEST_IID", "- {if: $CI_MERGE_REQUEST_IID, when: never}"),
        ("- if: $CI_MERGE_REQUEST_IID", "- if: $CI_COMMIT_BRANCH =~ /^**$/"),
        ("  needs: []", "  except: [main]"),
    ],
)
def test_gitlab_rules_that_init_did_not_write_are_not_checked(tmp_path, old, new):
    team = Team.having(tmp_path, THEIRS)
    team.init()
    team.replace(GITLAB, old, new)
    assert not team.faults("ci-missing")
    assert team.doctor().notes[-1] == f"the job is in {GITLAB}, but when it runs was not checked"


def test_the_gitlab_job_is_still_checked_under_the_advised_workflow(tmp_path):
    team = Team.having(tmp_path, THEIRS)
    advice = next(text for text in team.init().advice if "workflow:" in text)
    team.replace(GITLAB, "stages:", advice.partition("Add:")[2] + "\nstages:")
    assert team.doctor().notes[-1].endswith("on merge requests and on pushes to main")
    team.replace(
        GITLAB,
        "    - if: $CI_MERGE_REQUEST_IID\n    - if: $CI_COMMIT_BRANCH ==",
        "    - if: $CI_COMMIT_BRANCH ==",
    )
    assert team.faults("ci-missing") == ["the job does not run on all merge requests for main"]


@pytest.mark.parametrize("forge", ["github", "gitea"])
def test_the_workflow_for_comments_is_added_pinned_and_taken_out(tmp_path, forge):
    team, file = Team.having(tmp_path, {}), f".{forge}/workflows/golden-hooks-approve.yml"
    before = team.own_files()
    assert "GOLDEN_HOOKS_TOKEN" in "".join(team.init(None, ci=forge, comment_approvals=True).advice)
    assert len(team.faults("ci-missing")) == 2
    team.init(source_given=True, comment_approvals=True)
    assert "example/golden-hooks/approve@v1.0" in team.read(file)
    assert f"by {file}, anyone with write access can approve in a comment" in team.doctor().notes
    team.uninstall()
    assert team.own_files() == before
    assert "--ci github|gitea" in team.refuses("init", "--ci", "gitlab", "--comment-approvals")
