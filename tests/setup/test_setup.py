"""init and doctor."""

import os

import pytest

from tests.guard.project import CONFIG, Project
from tests.setup.team import Team

RUNNER = ".pre-commit-config.yaml"
SNAPSHOT = "src/__snapshots__/a.test.js.snap"
USERS_HOOKS = """\
# Ours, with care.
repos:
-   repo: local   # keep this
    hooks:
    -   id: trailing-whitespace
        name: 'fixer'
        entry: "true"
        language: system

# Slow machines.
fail_fast: true
"""


@pytest.fixture
def project(tmp_path):
    project = Project.create(tmp_path / "project")
    project.commit(files={SNAPSHOT: "old\n", "pkg/testdata/x.golden": "old\n"})
    return project


def problems(project, code=1, stage=True):
    if stage:
        project.git("add", "--all")
    found = project.cli("doctor", "--format", "json", code=code).findings()
    return [f["rule"] for f in found if f["rule"] != "owners-missing"]


def test_one_command_protects_a_repository_and_can_be_repeated(project):
    assert problems(project)[0] == "hook-missing"
    state = project.state()
    assert "WOULD WRITE .golden/config.toml" in project.cli("init", "--dry-run").stdout
    assert project.state() == state
    assert "the usual snapshot layouts (2 files so far)" in project.cli("init").stdout
    state = project.state()
    assert "Nothing to do" in project.cli("init").stdout
    assert project.state() == state
    assert problems(project, code=0, stage=False) == ["guard-incomplete", "ci-missing"]
    assert problems(project, code=0) == ["ci-missing"]  # The owner is still a placeholder.
    assert project.git("check-attr", "text", ".golden/x/output.txt").endswith("unset")
    workflow = ".github/workflows/golden-hooks.yml"
    project.run("check-jsonschema", "--builtin-schema", "vendor.github-workflows", workflow)
    project.commit()
    project.write(SNAPSHOT, "new\n")
    assert "unmarked-update" in project.run("git", "commit", "-am", "x", code=1).output


def test_an_edited_file_keeps_its_bom_and_line_ends(project):
    file = project.path / RUNNER
    before = b"\xef\xbb\xbf# caf\xc3\xa9\r\nrepos:\r\n"
    file.write_bytes(before)
    project.cli("init")
    after = file.read_bytes()
    assert after.startswith(before + b"  - repo: local\r\n")
    assert after.count(b"\n") == after.count(b"\r\n")


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_comments_and_settings_stay(project, newline):
    config = '# Mine.\n[guard]\npresets = ["go"]  # only Go so far\nexclude = ["x"]\n'
    files = {RUNNER: USERS_HOOKS, CONFIG: config, "out/a.snap": "old\n"}
    project.commit(files={name: text.replace("\n", newline) for name, text in files.items()})
    assert "approve .golden/config.toml" not in project.cli("init").stdout
    assert project.read(CONFIG) == config.replace('"go"', '"go", "insta"').replace("\n", newline)
    remaining = iter(project.read(RUNNER).split(newline))
    assert all(line in remaining for line in USERS_HOOKS.split("\n"))
    # An existing config is offered the newer settings.
    assert set(problems(project, code=0)) == {"ci-missing", "guard-incomplete"}
    assert "needs no marker" in project.run("git", "commit", "-m", "x").output


@pytest.mark.parametrize("text", ["", "repos: []  # none yet\n", "repos:\nfail_fast: true"])
def test_an_entry_that_pre_commit_installs(project, text):
    project.write(RUNNER, text)
    project.cli("init", "--source", "https://github.com/example/golden-hooks.git", "--rev", "1.0")
    project.run("pre-commit", "validate-config", RUNNER)
    assert "- id: golden-hooks" in project.read(RUNNER)
    assert "example/golden-hooks@1.0" in project.read(".github/workflows/golden-hooks.yml")
    assert problems(project, code=0) == []


def test_a_layout_with_no_safe_place_is_left_to_the_user(project):
    project.write(RUNNER, text := "repos: [{repo: meta, hooks: [{id: identity}]}]\n")
    assert "Add this to `repos`" in project.cli("init").stdout
    assert project.read(RUNNER) == text
    assert "hook-missing" in problems(project)


def test_a_broken_file_stops_init_before_it_writes(project):
    project.write(RUNNER, "repos: [\n")
    assert RUNNER in project.refuses("init")


def test_an_existing_hook_still_runs(project):
    project.write(".git/hooks/pre-commit", "#!/bin/sh\ntouch ran\nexit 0\n").chmod(0o755)
    project.cli("init")
    project.commit()
    assert (project / "ran").exists()
    assert problems(project, code=0) == ["ci-missing"]
    os.chmod(project / ".git/hooks/pre-commit", 0o644)
    assert "hook-missing" in problems(project)


def test_hooks_shared_with_other_repositories_are_not_touched(project, folder):
    project.git("config", "core.hooksPath", folder.path)
    assert "Make it run" in project.cli("init").stdout
    assert folder.state() == {}


@pytest.mark.parametrize(
    ("name", "text", "rule"),
    [
        (RUNNER, USERS_HOOKS, "fixer-reaches-baseline"),
        (".gitignore", "build/\n*.txt\n", "baseline-ignored"),
        (".gitignore", ".updates\n", "baseline-ignored"),
        (".gitignore", "__snapshots__/\n", "baseline-ignored"),
        (CONFIG, '[guard]\npresets = ["go", "jest"]\npaths = ["no/*"]\n', "guard-unmatched"),
        (CONFIG, "[guard\n", "config-fault"),
        (CONFIG, '[guard]\npresets = ["go", "jest"]\nmarkers = ["trailer"]\n', "hook-missing"),
    ],
)
def test_doctor_finds_what_turns_the_guard_off(project, name, text, rule):
    project.cli("init")
    project.write(name, text)
    assert [found for found, _ in project.cli("doctor", "--format", "json", code=1).errors] == [
        rule
    ]


@pytest.mark.parametrize(
    ("body", "works"),
    [
        ("golden-hooks hook pre-commit", True),
        ("set -eu\ngolden-hooks verify --staged\necho done", True),
        ("golden-hooks hook pre-commit\necho done", False),
        ("golden-hooks hook pre-commit || true", False),
        ("exit 0\ngolden-hooks hook pre-commit", False),
        ("echo golden-hooks hook pre-commit", False),
        ("/gone/bin/golden-hooks hook pre-commit || exit $?", False),
    ],
)
def test_a_hook_counts_only_if_a_refusal_stops_the_commit(project, body, works):
    project.write(".git/hooks/pre-commit", f"#!/bin/sh\n{body}\n").chmod(0o755)
    assert ("hook-missing" in problems(project, code=None)) is not works
    project.cli("init")
    project.commit()
    project.write(SNAPSHOT, "new\n")
    assert "unmarked-update" in project.run("git", "commit", "-am", "x", code=1).output


@pytest.mark.parametrize("name", [CONFIG, RUNNER, ".github/workflows/golden-hooks.yml"])
def test_neither_a_fifo_nor_a_link_to_the_outside_is_read(project, folder, name):
    (project / name).parent.mkdir(parents=True, exist_ok=True)
    os.mkfifo(project / name)
    for command in ("init", "doctor"):
        assert "not a regular file" in project.refuses(command)
    project.remove(name)
    (project / name).symlink_to(folder.write("private", "uses: golden-hooks\n"))
    if name == RUNNER:  # An untracked link is the user's own, and is read.
        project.git("add", name)
    for command in ("init", "doctor"):
        assert "leads outside" in project.refuses(command)


def test_what_a_sparse_checkout_leaves_out_is_read_and_never_replaced(project):
    project.cli("init")
    project.commit()
    project.git("sparse-checkout", "set", "src")
    assert problems(project, code=0, stage=False) == ["ci-missing"]  # Only the placeholder.
    assert "Nothing to do" in project.cli("init").stdout
    project.commit(files={"src/a.approved.json": "old\n"})
    assert "git sparse-checkout add .golden" in project.cli("init", code=2).stderr
    assert not (project / ".golden").exists()


def test_a_push_hook_that_is_listed_must_be_installed(project):
    hooks = "".join(f"  - id: {name}\n" for name in ("golden-hooks", "golden-hooks-push"))
    project.write(RUNNER, f"repos:\n- repo: ../hooks\n  rev: v1\n  hooks:\n{hooks}")
    project.run("pre-commit", "install")
    assert problems(project)[0] == "hook-missing"
    project.cli("init")
    assert (project / ".git/hooks/pre-push").exists()
    assert "hook-missing" not in problems(project, code=0)


def test_snapshots_that_the_guard_cannot_see_are_named(project):
    project.write("src/a.approved.json", "old\n")
    assert "approvaltests are untracked" in project.cli("init").output
    project.remove("src/a.approved.json")
    project.write("data.txt", "old\n")
    (project / "pkg/testdata/y.golden").symlink_to("../../data.txt")
    (project / "all.golden").symlink_to("src/__snapshots__")
    project.git("add", "--all")
    said = project.cli("doctor").stdout
    assert "a link to data.txt, which is not guarded" in said and "all.golden" not in said


@pytest.mark.parametrize(
    ("file", "text", "wishes"),
    [
        (".gitlab-ci.yml", "unit:\n\tscript: [make]\n", {}),
        ("lefthook.yml", "pre-commit:\n\tjobs: []\n", {}),
        (".claude/settings.json", '{"env": }\n', {"agents": ("claude",)}),
    ],
)
def test_init_names_the_line_of_a_broken_file_and_leaves_it(tmp_path, file, text, wishes):
    team = Team.having(tmp_path, {file: text})
    (advice,) = (it for it in team.init(**wishes).advice if file in it)
    assert advice.startswith(f"{file} cannot be parsed") and "line" in advice
    assert team.read(file) == text
