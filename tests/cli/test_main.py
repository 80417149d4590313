import os
import signal
import subprocess
import sys
import time

import pytest

import golden_hooks
from golden_hooks.cli.main import COMMANDS
from golden_hooks.common.system import process_exists
from tests.guard.project import Project
from tests.support import COLD, GOLDEN_HOOKS, PROJECT, Folder


@pytest.mark.parametrize("command", [*COMMANDS, "--canary", "--help"])
def test_help_has_an_example(folder, command):
    # From a cold start, so that each command is seen to import all that it needs.
    said = folder.cli(command, "--help", env=COLD).stdout
    assert "\nexample:\n  " in said


def test_version(folder):
    assert folder.cli("--version").stdout == f"golden-hooks {golden_hooks.__version__}\n"


@pytest.mark.parametrize(
    ("args", "words"),
    [
        ([], "--help"),
        (["verfy"], "did you mean 'verify'"),
        (["updat"], "did you mean 'check --update'"),
        (["rewind", "verify-integrty"], "did you mean 'verify-integrity'"),
        (["rewind", "_options"], "unknown command"),
        (["verify", "--stage"], "--stage"),
        (["verify", "--only", "marker"], "baselines,markers,ledger"),
        (["verify", "--format", "yaml"], "'yaml'"),
        (["verify", "--jobs", "0"], "above 0"),
        (["verify", "--shard", "3/2"], "I/N"),
        (["verify", "--staged", "--base", "main"], "exclude each other"),
        (["verify", "--head", "main"], "needs --base"),
        (["verify", "--base", "main"], "no commit yet"),
        (["verify", "--guard", "nothing/*"], "matches no file"),
        (["log"], "no commit yet"),
    ],
)
def test_bad_input(repo, args, words):
    assert words in repo.refuses(*args)


@pytest.mark.parametrize("ref", ["nope", "", "--all", "HEAD^{tree}", "a\x1b[2Jb"])
def test_an_unknown_ref(repo, ref):
    repo.commit()
    error = repo.refuses("verify", f"--base={ref}")
    assert "is not a commit" in error
    assert "\x1b" not in error


@pytest.mark.parametrize("command", ["verify", "diff", "review", "log", "prune", "init", "doctor"])
def test_no_repository(folder, command):
    assert "git init" in folder.refuses(command)


def test_no_git(repo):
    assert "install git" in repo.refuses("verify", env={"PATH": "/nowhere"})


def test_the_first_commit_is_judged_against_nothing(tmp_path):
    repo = Project.create(tmp_path)
    repo.write_baseline("report", "old\n", "echo new")
    repo.git("add", "--all")
    assert repo.verify("--staged", code=1).errors == [
        ("baseline-drift", ".golden/report/output.txt")
    ]


def test_the_python_api(tmp_path):
    project = Project.guarded(tmp_path / "project")
    project.edit("a.golden", 3)
    assert golden_hooks.verify(project.path, staged=True).ok
    report = golden_hooks.verify(project / ".golden")
    (finding,) = report.findings
    assert (report.ok, finding.rule, finding.line) == (False, "unmarked-update", 3)
    with pytest.raises(golden_hooks.GoldenHooksError, match="not inside a git repository"):
        golden_hooks.verify(tmp_path)


def test_shards_together_equal_one_run(tmp_path):
    project = Project.guarded(tmp_path)
    for number in range(5):
        project.write_baseline(f"b{number}", "old\n", "echo new")
    project.edit("a.golden", 3)
    whole = project.verify(code=1)
    shards = [project.verify("--shard", f"{number}/3", code=1) for number in (1, 2, 3)]
    assert sorted(error for shard in shards for error in shard.errors) == sorted(whole.errors)
    for counter, total in whole.json["checked"].items():
        assert sum(shard.json["checked"][counter] for shard in shards) == total


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupt_leaves_no_child_and_changes_nothing(tmp_path, number):
    project, outside = Project.guarded(tmp_path / "project"), Folder(tmp_path / "outside")
    pid_file = tmp_path / "pid"
    project.write_baseline("slow", "x\n", f"echo $$ > {pid_file}; exec sleep 600")
    project.git("add", "--all")
    project.write("code.txt", "unstaged\n")
    state = project.state()
    with subprocess.Popen(
        [*GOLDEN_HOOKS, "verify", "--staged"],
        cwd=project.path,
        env={**os.environ, "TMPDIR": str(outside.path)},
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as hook:
        while hook.poll() is None and not (pid_file.exists() and pid_file.read_text()):
            time.sleep(0.02)
        hook.send_signal(number)
    assert hook.returncode == 130
    assert not process_exists(int(pid_file.read_text()))
    assert project.state() == state
    assert list(outside.path.iterdir()) == []


def test_the_canary_catches_everything_it_plants(folder):
    assert folder.cli("--canary").stdout.endswith("CANARY PASS 9/9\n")


def test_the_canary_fails_when_a_check_is_broken(folder):
    folder.copy_in(PROJECT / "golden_hooks", "golden_hooks")
    engine = folder.read("golden_hooks/engine.py")
    folder.write("golden_hooks/engine.py", engine.replace('"markers" in options.only', "False"))
    output = folder.cli("--canary", code=1, env={"PYTHONPATH": folder.path}).stdout
    assert "FAIL  an unmarked rewrite is caught" in output
    assert output.splitlines()[-1].startswith("CANARY FAIL")


def test_a_pass_says_what_it_does_not_vouch_for(repo):
    result = repo.verify("--all", "--only", "ledger", "--shard", "2/2")
    assert [note.split()[:2] for note in result.json["notes"]] == [
        ["not", "checked:"],
        ["shard", "2"],
    ]
    assert result.findings("nothing-guarded")
    repo.write_baseline("report", "", "true")
    assert repo.verify("--all").json["notes"] == ["commands ran in the work tree"]
    repo.commit()
    repo.write("forgotten.py", "")
    assert repo.verify("--all", "--staged").json["notes"][0].endswith("untracked forgotten.py")


def test_only_slow_work_shows_progress_and_only_on_a_terminal(repo):
    assert repo.drawn_on_terminal("verify") == b""
    repo.write_baseline("slow", "", "sleep 1.1")
    assert b"checking baselines" in repo.drawn_on_terminal("verify")
    assert repo.cli("verify").stderr == ""


@pytest.mark.parametrize("command", ["verify --staged", "hook pre-commit"])
@pytest.mark.parametrize("has_baseline", [True, False])
def test_an_idle_hook_imports_nothing_heavy(repo, command, has_baseline):
    if has_baseline:
        repo.write_baseline("report", "", "true", inputs=["src/*.py"])
    repo.write(".golden/config.toml", '[guard]\npresets = ["go", "jest"]\ninline = true\n')
    files = ("src/a.py", "build.py", "t/a.golden", "t/__snapshots__/a.js.snap")
    repo.commit(files=dict.fromkeys(files, "old"))
    repo.write("build.py", "new")
    repo.git("add", "--all")
    python = (sys.executable, "-X", "importtime", "-m", "golden_hooks")
    timed = repo.run(*python, *command.split(), env={"GIT_INDEX_FILE": ".git/index"})
    loaded = {line.rpartition("|")[2].strip() for line in timed.stderr.splitlines()}
    assert "golden_hooks.engine" in loaded
    heavy = ("dataclasses", "hashlib", "orjson", "pathspec", "pygit2", "regex", "rich", "tempfile")
    assert loaded.isdisjoint([*heavy, "tree_sitter", "golden_hooks.guard.suggestion"])
    assert has_baseline or loaded.isdisjoint(["json", "golden_hooks.baselines"])
