"""`init` then `uninstall` leaves every file of a runner, formatter or forge as it was."""

import pytest

from golden_hooks.setup.edits.documents import parse_document
from tests.setup.team import SNAPSHOT, Team

PRE_COMMIT = ".pre-commit-config.yaml"
WORKFLOW = ".github/workflows/golden-hooks.yml"
FIXERS = """\
ci:
  autofix_prs: false
repos:
- repo: https://example.com/hooks  # theirs
  rev: v1
  hooks:
  - id: trailing-whitespace
  - id: end-of-file-fixer
    exclude: ^vendor/  # plain
  - id: mixed-line-ending
    exclude: "\\\\.bat$"
  - id: remove-tabs
    exclude: |
      (?x)^(
        Makefile  # needs them
      )$
  - id: pretty-format-json
    args: [--autofix]
"""
LAYOUTS = [
    {PRE_COMMIT: FIXERS, ".gitlab-ci.yml": "test:\n  script: |\n    make\n    # done\n"},
    {PRE_COMMIT: "repos: []  # none yet\n", ".gitlab-ci.yml": ""},
    {PRE_COMMIT: ""},
    {PRE_COMMIT: "repos:\nci:\n  skip: [ pylint ]  # slow\n"},
    {"prek.toml": '# Ours.\n[[repos]]\nrepo = "builtin"\nhooks = [{\nid = "check-json",\n}]\n'},
    {"lefthook.yml": "# Examples.\n# pre-commit:\n"},
    {"lefthook.yml": "pre-commit:\n    commands: {}\npre-push:\n    jobs: []\n"},
    {"lefthook.yaml": "pre-commit:\n  jobs: [{run: make}]\n"},
    {".lefthook.yml": "pre-commit:\n  jobs:\n  - run: dos2unix {staged_files}\n\n# End.\n"},
    {".config/lefthook.toml": '[pre-commit.commands.lint]\nrun = "make"\n'},
    {"lefthook.json": '{\n\t"pre-commit": {\n\t\t"parallel": true\n\t}\n}\n'},
    {"lefthook.json": '{"pre-commit": {"commands": {}}}\n'},
    {".lefthook.json": "{}\n"},
    {"package.json": '{\n  "simple-git-hooks": {\n  }\n}\n'},
    {"lefthook.jsonc": '{\n  "colors": false, // a "comment"\n}\n'},
    {".husky/pre-commit": "npx lint-staged\n", ".prettierignore": "dist\n"},
    {"package.json": '{"scripts": {"prepare": "husky"}, "prettier": {}}\n'},
    {".githooks/pre-commit": "#!/bin/bash\nexec make lint\n"},
    {"package.json": '{\n  "simple-git-hooks": {\n    "pre-commit": "npx lint-staged"\n  }\n}\n'},
    {".simple-git-hooks.json": '{ "pre-push": "make" }\n'},
    {".simple-git-hooks.cjs": "module.exports = {\n  'pre-commit': 'make',\n}\n"},
]


def awkwardly(name, text):
    """With CRLF and no final newline, and a BOM where the file's own tool takes one."""
    bom = "\ufeff" if text and name.endswith((".yml", ".yaml")) else ""
    return bom + text.removesuffix("\n").replace("\n", "\r\n")


@pytest.mark.parametrize("saved", [lambda _, text: text, awkwardly], ids=["clean", "awkward"])
@pytest.mark.parametrize("files", LAYOUTS, ids=lambda files: next(iter(files)))
def test_a_fresh_clone_takes_out_exactly_what_init_added(tmp_path, files, saved):
    team = Team.having(tmp_path / "team", {name: saved(name, files[name]) for name in files})
    before = team.own_files()
    assert not [line for line in team.init().advice if line.startswith(("Add this", "End the"))]
    assert b"hook pre-commit" in (added := b"".join(team.own_files().values())) or b"rev" in added
    assert not team.init().edits
    team.save()
    clone = Team(team.clone(tmp_path / "clone").path)
    assert not [line for line in clone.uninstall().advice if "yourself" in line]
    assert clone.own_files() == before
    assert not (clone / ".github").exists()


@pytest.mark.parametrize("setting", ["autofix_prs: false", "skip: [a]", "skip:\n  - a"])
def test_the_entry_is_skipped_on_pre_commit_ci(tmp_path, setting):
    team = Team.having(tmp_path, {PRE_COMMIT: f"ci:\n  {setting}\n"})
    team.init()
    assert parse_document(team.read(PRE_COMMIT), PRE_COMMIT)["ci"]["skip"][-1] == "golden-hooks"


def test_what_users_added_since_stays(tmp_path):
    team = Team.having(tmp_path, {".prettierrc": "{}\n"})
    team.init(None, pre_commit=True)
    theirs = "      - id: theirs\n        name: x\n"
    team.write(PRE_COMMIT, team.read(PRE_COMMIT) + theirs)
    team.write(".prettierignore", team.read(".prettierignore") + "dist\n")
    team.write(WORKFLOW, team.read(WORKFLOW) + "  lint:\n    uses: ./lint.yml\n")
    team.uninstall()
    assert team.read(PRE_COMMIT).strip() == f"repos:\n  - repo: local\n    hooks:\n{theirs}".strip()
    assert team.read(".prettierignore") == "dist\n"
    assert team.read(WORKFLOW).endswith("jobs:\n  lint:\n    uses: ./lint.yml\n")


def test_an_entry_that_the_user_wrote_is_named_and_left(tmp_path):
    entry = "repos:\n- repo: ../hooks\n  rev: v1\n  hooks:\n  - id: golden-hooks\n"
    team = Team.having(tmp_path, {PRE_COMMIT: entry})
    team.init()
    assert f"{PRE_COMMIT} has a call that init did not add" in "".join(team.uninstall().advice)
    assert team.read(PRE_COMMIT) == entry


@pytest.mark.parametrize("flags", [(), ("--pre-commit",)])
def test_the_command_lists_what_it_does_and_turns_the_hook_off(tmp_path, flags):
    team = Team.having(tmp_path, {})
    script = "#!/bin/sh\n# mixed\r\ntrue"
    team.write(".git/hooks/pre-commit", script).chmod(0o755)
    team.cli("init", *flags)
    team.save()
    state = team.state()
    assert f"WOULD DELETE {WORKFLOW}" in team.cli("uninstall", "--dry-run").stdout
    assert team.state() == state
    team.write(".git/golden-hooks-restored/one/staged/a.golden", "1\n")
    said = team.cli("uninstall").stdout
    assert f"DELETED {WORKFLOW}" in said and "KEPT .golden/" in said
    assert "KEPT .git/golden-hooks-restored/" in said
    assert team.read(".git/hooks/pre-commit") == script
    team.commit(files={SNAPSHOT: "new\n"})
    assert not team.uninstall().edits
