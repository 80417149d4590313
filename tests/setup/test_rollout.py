"""What `init` writes must reach the team: through links, ignore rules and a second try."""

import json

import pytest

from golden_hooks.setup.source import action_reference
from tests.guard.project import CONFIG
from tests.programs import needs
from tests.setup.team import SNAPSHOT, SOURCE, Team

WORKFLOW = ".github/workflows/golden-hooks.yml"
GUARDED = {CONFIG: '[guard]\npaths = ["expected/*.json"]\n', "expected/a.json": "{}\n"}


def manifest(options=""):
    return {"package.json": json.dumps({"scripts": {"format": f"prettier {options} -w ."}})}


@pytest.mark.parametrize(
    ("link", "target"),
    [
        (".prettierignore", ".gitignore"),
        (".prettierignore", ".dockerignore"),
        (".prettierignore", ".git/info/exclude"),
        (".dockerignore", ".prettierignore"),
    ],
)
def test_an_ignore_file_that_other_tools_read_is_left_alone(tmp_path, link, target):
    team = Team.having(tmp_path, GUARDED | manifest())
    team.write(target, "build/\n")
    (team.path / link).symlink_to(target)
    team.init()
    assert team.read(target) == "build/\n"
    assert not team.faults("baseline-ignored")
    assert team.faults("fixer-reaches-baseline")


@pytest.mark.parametrize("also", ["", "--ignore-path .prettierignore"])
def test_prettier_that_reads_only_gitignore_is_not_taken_to_be_kept_off(tmp_path, also):
    files = manifest(f"--ignore-path .gitignore {also}") | {".gitignore": "build/\n"}
    team = Team.having(tmp_path, GUARDED | files)
    team.init()
    assert team.read(".gitignore") == "build/\n"
    assert bool(team.faults("fixer-reaches-baseline")) == (not also)


def test_files_that_git_would_not_add_are_named(tmp_path):
    team = Team.having(tmp_path, {".gitignore": ".*\n!.gitignore\n"})
    (advice,) = (it for it in team.init(agents=("claude",)).advice if ".gitignore:1" in it)
    assert all(file in advice for file in (CONFIG, WORKFLOW, ".claude/settings.json"))
    assert team.faults("ci-missing")
    assert "runs nowhere" in team.doctor().notes[-1]
    team.git("add", "--force", WORKFLOW)
    assert not team.faults("ci-missing")


@pytest.mark.parametrize("ci", ["github", "gitlab"])
@pytest.mark.parametrize(
    "files",
    [
        {},
        {".husky/pre-commit": "true\n"},
        {"lefthook.yml": "pre-commit:\n  jobs:\n    - run: ls\n"},
        {".pre-commit-config.yaml": "repos:\n  - repo: meta\n    hooks:\n      - id: identity\n"},
        {"package.json": '{"simple-git-hooks": {"pre-commit": "ls"}}\n'},
    ],
)
def test_a_later_source_replaces_every_placeholder(tmp_path, files, ci):
    team = Team.having(tmp_path, files)
    before = team.own_files()
    assert any("--source" in it for it in team.init(None, ci=ci).advice)
    names = team.own_files().keys()
    team.init(SOURCE, source_given=True, ci=ci)
    assert team.own_files().keys() == names
    assert not [name for name, data in team.own_files().items() if b"YOUR-ORG" in data]
    assert not team.faults("ci-missing") + team.faults("versions-differ")
    team.uninstall()
    assert team.own_files() == before


def test_a_source_that_init_does_not_apply_is_not_dropped_in_silence(tmp_path):
    team = Team.having(tmp_path, {".pre-commit-config.yaml": "repos: []\n"})
    team.init(SOURCE, source_given=True)
    assert not [it for it in team.init(SOURCE, source_given=True).advice if "pinned" in it]
    advice = team.init(SOURCE._replace(rev="v9"), source_given=True).advice
    stale = [it.split()[0] for it in advice if f"stays pinned to {SOURCE.rev}" in it]
    assert stale == [WORKFLOW, ".pre-commit-config.yaml"]

    team.write(WORKFLOW, team.read(WORKFLOW).replace(*map(action_reference, (SOURCE, None))))
    advice = team.init(SOURCE._replace(url="https://example.com/a/b"), source_given=True).advice
    assert any(f"Replace YOUR-ORG in {WORKFLOW}" in it for it in advice)


def test_a_hook_that_init_writes_is_not_also_said_to_be_kept(tmp_path):
    team = Team.having(tmp_path, {".husky/pre-commit": "true\n"})
    team.git("config", "core.hooksPath", ".husky")
    assert "KEPT" not in team.cli("init").stdout
    said = team.cli("init", "--source", "/srv/golden-hooks", "--rev", "v1").stdout
    assert "WROTE .husky/pre-commit" in said and "KEPT .husky" not in said


def test_lists_take_commas_or_spaces(tmp_path):
    team = Team.having(tmp_path, {})
    team.cli("init", "--agents", "claude,", "codex", "--owners", "@a,@b", "@c")
    assert "/.golden/.updates/ @a @b @c\n" in team.read(".github/CODEOWNERS")
    assert {".claude/settings.json", ".codex/hooks.json", SNAPSHOT} <= team.own_files().keys()


def test_a_teammate_is_not_told_to_commit_their_own_hook(tmp_path):
    team = Team.having(tmp_path, {})
    assert "Commit" in team.cli("init").stdout
    team.save()
    (team.path / ".git/hooks/pre-commit").unlink()
    said = team.cli("init").stdout
    assert "WROTE .git/hooks/pre-commit" in said
    assert "Commit" not in said


@pytest.mark.parametrize(("branch", "written"), [("master", "master"), ("null", '"null"')])
def test_before_the_first_commit_the_branch_in_use_is_the_main_line(tmp_path, branch, written):
    team = Team.create(tmp_path)
    team.git("symbolic-ref", "HEAD", f"refs/heads/{branch}")
    team.init()
    assert f'main_lines = ["{branch}"]' in team.read(CONFIG)
    assert f"branches: [{written}]" in team.read(WORKFLOW)


@needs("prettier")
def test_the_workflow_passes_a_check_for_single_quotes(tmp_path):
    team = Team.having(tmp_path, {})
    team.init()
    assert not team.run("prettier", "--single-quote", "--list-different", WORKFLOW).stdout
