"""`init --owners`, and what `doctor` makes of CODEOWNERS."""

import pytest

from golden_hooks.setup.codeowners import ANY_MARKER, CodeOwners
from tests.setup.team import Team

WHO = ("@org/golden", "lead@example.com")
GITLAB = {".gitlab-ci.yml": "test:\n  script: make\n"}
SWITCHES = [ANY_MARKER, ".golden/.accepted/a/b.json", ".golden/config.toml", "lefthook.yml"]


@pytest.mark.parametrize(
    ("forge", "place", "text"),
    [
        ("github", ".github/CODEOWNERS", None),
        ("github", "CODEOWNERS", "\ufeff# Ours.\r\n* @all\r\n*.json"),
        ("github", "docs/CODEOWNERS", ""),
        ("gitlab", ".gitlab/CODEOWNERS", None),
        ("gitlab", "CODEOWNERS", "^[Docs] @docs\n*\n!/.golden/\n\n"),
    ],
)
def test_owners_answer_for_every_switch_and_uninstall_restores_the_file(
    tmp_path, forge, place, text
):
    files = {"lefthook.yml": "", **(GITLAB if forge == "gitlab" else {})}
    team = Team.having(tmp_path, files | ({} if text is None else {place: text}))
    before = team.own_files()
    assert team.faults("owners-missing")
    advice = "".join(team.init(owners=WHO, agents=("codex",)).advice)
    assert {"github": "Require review from Code", "gitlab": "Code owner approval"}[forge] in advice
    owners = CodeOwners(forge, team.read(place))
    ci = ".gitlab-ci.yml" if forge == "gitlab" else ".github/workflows/any.yml"
    first = "CODEOWNERS" if forge == "gitlab" else ".github/CODEOWNERS"
    for path in (*SWITCHES, place, first, ci, ".codex/hooks.json"):
        assert owners.approvers(path) == " or ".join(WHO), path
    assert " or ".join(WHO) not in owners.approvers("src/a.json")
    said = f"by {place}, {' or '.join(WHO)} must answer for markers"
    assert "if the forge is GitHub, then " * (forge == "github") + said in team.doctor().notes
    assert not team.init(owners=WHO).edits and not team.init().edits
    team.init(owners=("@other",))
    assert WHO[0] not in team.read(place)
    team.uninstall()
    assert team.own_files() == before


def test_on_gitea_owners_are_regular_expressions_in_its_own_file(tmp_path):
    team = Team.having(tmp_path, {".github/CODEOWNERS": "/.golden/ @github\n", "lefthook.yml": ""})
    before = team.own_files()
    assert "@org/team" in team.refuses("init", "--ci", "gitea", "--owners", WHO[1])
    assert "official review" in "".join(team.init(ci="gitea", owners=("@a",)).advice)
    owners = CodeOwners("gitea", team.read(".gitea/CODEOWNERS"))
    others = ("CODEOWNERS", ".gitea/CODEOWNERS", ".gitea/workflows/a.yml", ".forgejo/workflows/a")
    assert {owners.approvers(path) for path in (*SWITCHES, *others)} == {"@a"}
    assert not owners.approvers("xgolden/config.toml")
    assert "by .gitea/CODEOWNERS, @a must answer for markers" in team.doctor().notes
    team.uninstall()
    assert team.own_files() == before


def test_on_github_no_shared_file_is_taken_from_its_owners(tmp_path):
    theirs = "/.github/workflows/deploy.yml @ops\n/CODEOWNERS @admins\n"
    team = Team.having(tmp_path, {"CODEOWNERS": theirs, ".github/workflows/deploy.yml": ""})
    team.init(owners=("@golden",))
    owners = CodeOwners("github", team.read("CODEOWNERS"))
    paths = [".github/workflows/deploy.yml", "CODEOWNERS", ".github/workflows/golden-hooks.yml"]
    assert list(map(owners.approvers, paths)) == ["@ops", "@admins", "@golden"]


def test_a_folder_of_hooks_that_init_has_yet_to_make_is_owned(tmp_path):
    team = Team.having(tmp_path, {"package.json": '{"scripts": {"prepare": "husky"}}', **GITLAB})
    team.init(owners=WHO)
    assert CodeOwners("gitlab", team.read(".gitlab/CODEOWNERS")).approvers(".husky/pre-commit")


def test_a_later_line_or_an_earlier_file_turns_the_owners_off(tmp_path):
    team = Team.having(tmp_path, {"CODEOWNERS": ""})
    team.init(owners=WHO)
    text = team.read("CODEOWNERS")
    team.write("CODEOWNERS", text + "*.json\n")
    assert team.faults("owners-missing")
    assert "A later line" in "".join(team.init(owners=WHO).advice)
    team.write("CODEOWNERS", text)
    team.write(".github/CODEOWNERS", "/docs/ @docs\n")
    assert team.faults("owners-missing")
    team.write(".github/CODEOWNERS", "/.golden/.updates/ @a\n")
    assert any("but no one for .golden/.accepted/" in note for note in team.doctor().notes)


def test_bad_input_changes_nothing(tmp_path):
    team = Team.having(tmp_path, {})
    assert "@org/team" in team.refuses("init", "--owners", "@a", "b\n* @c")
    team.write("Jenkinsfile", "")
    assert "--ci github|gitlab" in team.refuses("init", "--owners", "@a")
    assert not team.faults("owners-missing")
