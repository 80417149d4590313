"""The guard through the real lefthook, husky, simple-git-hooks and prek, and with formatters."""

import json
import os
import re
import shutil
from pathlib import Path

import pytest

from golden_hooks.setup.tools.lefthook import our_commands
from golden_hooks.setup.tools.scripts import stops_on_refusal
from tests.programs import missing, needs
from tests.setup.team import SNAPSHOT, Team
from tests.support import PROJECT

PRE_COMMIT = ".pre-commit-config.yaml"
HUSKY_3 = PROJECT / ".tools/husky-3/node_modules"
LAUNCHER = ".git/hooks/bin/golden-hooks"
CALL = "golden-hooks hook pre-commit"
# A "formatter" that puts the snapshot back: the commit passes only if golden-hooks runs after it.
FORMAT = f"test ! -e restore || git checkout -q HEAD -- {SNAPSHOT}"
EXCLUDING = f"pre-commit:\n  exclude: ['*.golden']\n  jobs:\n  - run: {FORMAT}\n"
ENDING_EARLY = f"#!/bin/sh\ntest -e restore || exit 0\nexec sh -c '{FORMAT}'\n"


def without_the_program(tmp_path):
    """A PATH that has all but golden-hooks."""
    (folder := tmp_path / "bin").mkdir()
    folders = []
    for place in map(Path, os.environ["PATH"].split(os.pathsep)):
        if not (place / "golden-hooks").exists():
            folders.append(str(place))
            continue
        for program in place.iterdir():
            if program.name != "golden-hooks" and not (folder / program.name).is_symlink():
                (folder / program.name).symlink_to(program)
    return os.pathsep.join([*folders, str(folder)])


def case(program, files, *install):
    return pytest.param(files, [program, *install], marks=needs(program), id=next(iter(files)))


@pytest.mark.parametrize(
    ("files", "install"),
    [
        case(
            "lefthook",
            {"lefthook.yml": f"pre-commit:\n  commands:\n    tidy:\n      run: {FORMAT}\n"},
            "install",
        ),
        case(
            "lefthook",
            {".lefthook.yaml": EXCLUDING},
            "install",
        ),
        case("husky", {".husky/pre-commit": f"{FORMAT}\n"}),
        case(
            "simple-git-hooks",
            {"package.json": json.dumps({"simple-git-hooks": {"pre-commit": FORMAT}})},
        ),
        case(
            "git",
            {".githooks/pre-commit": ENDING_EARLY},
            *("config", "core.hooksPath", ".githooks"),
        ),
    ],
)
def test_the_guard_outlives_the_runners_own_install(tmp_path, files, install):
    team = Team.having(tmp_path / "team", files)
    team.init()
    team.save()
    team.run(*install)
    assert not team.faults("hook-missing")
    team.git("rm", "--quiet", SNAPSHOT)
    assert "unmarked-update" in team.run("git", "commit", "-m", "only deletes", code=1).output
    team.commit(files={"restore": ""})
    team.write("README.md", "hello\n")
    team.git("add", "--all")
    short = {"PATH": without_the_program(tmp_path), "HOME": str(tmp_path)}
    team.write(SNAPSHOT, "new\n")
    team.git("rm", "--quiet", "restore")
    assert "unmarked-update" in team.run("git", "commit", "-am", "x", env=short, code=1).output
    team.git("checkout", "HEAD", "--", SNAPSHOT)
    (team.path / LAUNCHER).unlink()
    said = team.run("git", "commit", "-m", "x", env=short).output
    assert said.count("pipx install git+https://github.com/example/golden-hooks@v1.0") == 1


@pytest.mark.parametrize(("runner", "file"), [("pre-commit", PRE_COMMIT), ("prek", "prek.toml")])
def test_a_local_entry_guards_and_lets_a_teammate_commit(tmp_path, monkeypatch, runner, file):
    for name in ("PRE_COMMIT_HOME", "PREK_HOME"):
        monkeypatch.setenv(name, str(tmp_path / "cache"))
    team = Team.having(tmp_path / "team", {file: ""})
    team.init(None)
    team.save()
    team.run(runner, "install")
    team.git("rm", "--quiet", SNAPSHOT)
    monkeypatch.setenv("PATH", without_the_program(tmp_path))
    monkeypatch.setenv("HOME", str(tmp_path))
    assert "unmarked-update" in team.run("git", "commit", "-m", "x", code=1).output
    assert not team.faults("hook-missing")
    (team.path / LAUNCHER).unlink()
    assert team.faults("hook-missing")
    assert "pipx install" in team.run("git", "commit", "-m", "x").output


def test_a_call_that_asks_only_path_is_widened_and_finds_what_pipx_installed(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    old = f"if command -v golden-hooks >/dev/null; then {CALL} || exit $?; fi\n"
    team = Team.having(tmp_path / "team", {".githooks/pre-commit": f"#!/bin/sh\n{old}"})
    (team.path / ".githooks/pre-commit").chmod(0o755)
    team.git("config", "core.hooksPath", ".githooks")
    assert team.faults("hook-bypassed")
    team.init()
    team.save()
    assert not team.faults("hook-bypassed")
    (team.path / LAUNCHER).unlink()
    assert team.faults("hook-bypassed")
    (tmp_path / ".local/bin").mkdir(parents=True)
    (tmp_path / ".local/bin/golden-hooks").symlink_to(shutil.which("golden-hooks"))
    team.write(SNAPSHOT, "new\n")
    short = {"PATH": without_the_program(tmp_path)}
    assert "unmarked-update" in team.run("git", "commit", "-am", "x", env=short, code=1).output


@pytest.mark.skipif(not HUSKY_3.is_dir(), reason=missing("husky-3"))
def test_husky_3_runs_the_call_in_package_json(tmp_path):
    husky = {"skipCI": False, "hooks": {"pre-commit": "true"}}
    manifest = {"devDependencies": {"husky": "^3.0.9"}, "husky": husky}
    files = {"package.json": json.dumps(manifest), ".gitignore": "node_modules\n"}
    team = Team.having(tmp_path, files)
    assert "npm install" in "".join(team.init(source_given=True).advice)
    assert not (team / PRE_COMMIT).exists()
    assert team.faults("hook-missing")
    team.save()
    shutil.copytree(HUSKY_3, team / "node_modules", symlinks=True)
    team.run("node", "husky.js", "install", cwd="node_modules/husky")
    assert not team.faults("hook-missing")
    team.write(SNAPSHOT, "new\n")
    assert "unmarked-update" in team.run("git", "commit", "-am", "x", code=1).output
    team.uninstall()
    assert team.read("package.json") == files["package.json"]


@pytest.mark.parametrize(
    ("version", "files", "place"),
    [
        ("4.3.8", {}, "package.json"),
        ("~4", {".huskyrc": '{"hooks": {"pre-push": "make"}}'}, ".huskyrc"),
        ("^2", {"husky.config.js": "exports.hooks = {'pre-commit': 'make'}"}, "husky.config.js"),
        ("^9", {".huskyrc": '{"hooks": {}}'}, ".git/hooks/pre-commit"),
    ],
)
def test_huskys_version_and_files_decide_where_the_call_goes(tmp_path, version, files, place):
    manifest = json.dumps({"devDependencies": {"husky": version}}, indent=2)
    team = Team.having(tmp_path, {"package.json": manifest, **files})
    before = team.own_files()
    team.init()
    assert CALL in team.read(place)
    team.uninstall()
    assert team.own_files() == before


@pytest.mark.parametrize(
    ("file", "empty"), [(PRE_COMMIT, '{"repos": []}'), ("lefthook.yml", "colors: false\n")]
)
def test_a_generated_config_is_read_and_left_to_the_user(tmp_path, file, empty):
    team = Team.having(tmp_path / "team", {".gitignore": file})
    (generated := tmp_path / "store").write_text(empty)
    (team / file).symlink_to(generated)
    assert f"from which {file} is generated" in "".join(team.init(None).advice)
    assert (team / ".golden/config.toml").exists()
    team.doctor()
    team.uninstall()
    assert generated.read_text() == empty


def test_a_clone_that_jujutsu_shares_is_warned(tmp_path):
    team = Team.having(tmp_path, {})
    (team / ".jj").mkdir()
    assert "jj runs no git hook" in "".join(team.init().advice)
    assert "jj runs no git hook" in team.faults("hook-bypassed")[0]


def test_the_guard_is_on_before_npm_install(tmp_path):
    team = Team.having(tmp_path, {".husky/pre-commit": "true\n"})
    team.init()
    team.save()
    team.write(SNAPSHOT, "new\n")
    assert "unmarked-update" in team.run("git", "commit", "-am", "x", code=1).output
    fresh = Team(team.clone(tmp_path / "fresh").path)
    assert fresh.faults("hook-missing")


@needs("husky")
def test_huskys_generated_script_is_never_edited_however_git_spells_its_path(tmp_path):
    team = Team.having(tmp_path, {})
    team.run("husky")
    team.git("config", "core.hooksPath", ".husky/./_")
    team.init()
    assert CALL in team.read(".husky/pre-commit")
    assert CALL not in team.read(".husky/_/pre-commit")
    assert not team.faults("hook-missing")


def test_a_call_in_a_generated_script_alone_is_a_fault(tmp_path):
    team = Team.having(tmp_path, {"lefthook.yml": "colors: false\n"})
    team.write(".git/hooks/pre-commit", f"#!/bin/sh\n{CALL} || exit $?\n").chmod(0o755)
    assert "lefthook will replace" in team.faults("hook-missing")[0]


def test_a_local_lefthook_config_can_turn_the_guard_off(tmp_path):
    team = Team.having(tmp_path, {"lefthook.yml": "colors: false\n"})
    team.write(".git/hooks/pre-commit", "lefthook run pre-commit\n").chmod(0o755)
    team.init()
    assert not team.faults("hook-missing")
    team.write(
        "lefthook-local.yml", "pre-commit:\n  commands:\n    zz-golden-hooks: {skip: true}\n"
    )
    assert team.faults("hook-missing")


@pytest.mark.parametrize(
    "text", ["{pre-commit: {commands: {a: {run: b}}}}\n", "pre-commit:\n  skip: true\n", "a: [\n"]
)
def test_a_config_with_no_safe_place_is_left_to_the_user(tmp_path, text):
    team = Team.having(tmp_path, {"lefthook.yml": text})
    assert "zz-golden-hooks:\n  files: " in "".join(team.init().advice)
    assert team.read("lefthook.yml") == text


def test_the_scripts_own_failure_still_stops_the_commit(tmp_path):
    team = Team.having(tmp_path, {})
    team.write(".git/hooks/pre-commit", "#!/bin/sh\nfalse\n").chmod(0o755)
    team.init()
    team.run("git", "commit", "--allow-empty", "-m", "x", code=1)


@pytest.mark.parametrize(
    ("hook", "counts"),
    [
        ({"jobs": [{"group": {"jobs": [{"run": CALL}]}}], "skip": ["merge", "rebase"]}, True),
        ({"jobs": [{"glob": "*.js", "group": {"jobs": [{"run": CALL}]}}]}, False),
        ({"commands": {"a": {"run": CALL, "skip": True}}}, False),
        ({"commands": {"a": {"run": CALL, "only": [{"ref": "main"}]}}}, False),
        ({"commands": {"a": {"run": CALL, "tags": ["slow"]}}, "exclude_tags": ["slow"]}, False),
        ({"commands": {"a": {"run": CALL}}, "exclude": ["*.snap"]}, False),
        ({"commands": {"a": {"run": "true", "fail_text": CALL}}}, False),
    ],
)
def test_a_lefthook_job_counts_only_if_it_always_runs(hook, counts):
    assert bool(our_commands({"pre-commit": hook}, "pre-commit")) is counts
    assert not our_commands({"pre-push": hook}, "pre-commit")


@pytest.mark.parametrize(
    "script",
    [
        f"exec make\n{CALL}",
        f"{CALL}; true",
        f"{CALL} &",
        f"{CALL} || echo no",
        f"{CALL} --only ledger",
    ],
)
def test_ways_of_losing_a_refusal(script):
    assert not stops_on_refusal(script, "pre-commit")


def test_the_manuals_entry_draws_no_warning_from_pre_commit(folder):
    entry = re.search(r"```yaml\n(.*?)```", (PROJECT / "docs/hooks.md").read_text(), re.DOTALL)[1]
    folder.write(PRE_COMMIT, entry)
    assert folder.run("pre-commit", "validate-config", PRE_COMMIT).output == ""
    assert "skip: [golden-hooks]" in entry
