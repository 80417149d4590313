import json
import os
import re
import shlex
import shutil

import pytest

from tests.baselines.helpers import PYTHON, meta_of, output_of


def test_freeze_stores_bytes_and_exit_code_without_git(folder):
    command = r"printf '\357\273\277a\351\r\n'; echo noise >&2; exit 3"
    result = folder.cli("freeze", "raw", "--cmd", command, "--inherit-env")
    meta = meta_of(folder, "raw")
    assert result.stdout == f"FROZEN raw [cmd] sha256={meta['sha256'][:12]} 7 bytes exit=3\n"
    assert "failed with exit code 3: noise" in result.stderr
    assert output_of(folder, "raw") == b"\xef\xbb\xbfa\xe9\r\n"
    assert re.fullmatch(r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d\.\d{3}Z", meta["createdAt"])
    assert len(meta) == 8
    assert sorted(os.listdir(folder / ".golden")) == [".gitattributes", "raw"]
    assert folder.cli("check").stdout == "MATCH raw\n"


def test_freezing_the_golden_lock_project_again_changes_no_byte(folder, fixtures):
    folder.copy_in(fixtures / "golden-lock")
    before = folder.state()
    assert folder.cli("check").stdout.count("MATCH") == 9
    for name in ("ansi", "bytes", "crlf-normalized", "killed"):
        meta = meta_of(folder, name)
        flags = ["--normalize-eol"] * meta["normalizeEol"] + ["--strip-ansi"] * meta["stripAnsi"]
        source = (f"--{meta['mode']}", meta["command"] or meta["file"])
        folder.cli("freeze", name, *source, *flags, "--inherit-env", "--force")
    assert folder.state() == before


@pytest.mark.parametrize(
    ("args", "message"),
    [
        ("../x --cmd 'echo a'", "must start with a letter or digit"),
        ("Report --cmd 'echo a'", "collides with 'report' on macOS and Windows"),
        ("aux --cmd 'echo a'", "reserved for a device on Windows"),
        ("report --cmd 'echo b'", "already exists"),
        ("report --cmd 'exit 1' --allow-empty --reason why", "now fails with exit code 1"),
        ("report --cmd 'echo b' --reason ' '", "reason is empty"),
        ("x", "--cmd --file --dir is required"),
        ("x --cmd true", "--allow-empty"),
        ("x --cmd 'echo a >&2'", "2>&1"),
        ("x --cmd no-such-program --allow-empty", "could not start"),
        ("x --cmd 'sleep 30' --timeout 0.1", "timed out after 0.1 s"),
        ("x --file missing", "missing does not exist"),
        ("x --file .", "pin a folder with --dir"),
        ("x --file ../outside", "--allow-outside"),
        ("x --file .git/config", "--allow-outside"),
        ("x --cmd 'echo a' --input 'scr/*.py'", "'scr/*.py' matches no file"),
        ("x --cmd 'echo a' --mask a", "has no reason"),
        ("x --cmd 'echo a' --mask '(' --why w", "not usable"),
        ("x --cmd 'echo a' --atol nan", "not a finite number"),
        ("x --cmd 'echo a' --atol 1 --compare bytes", "bytes have no tolerance"),
        ("""x --cmd 'echo {\\"a\\":1,\\ \\"a\\":2}' --compare json""", 'duplicate key "a"'),
        ("x --cmd 'echo a' --invariant 'grep b'", "`grep b` is violated"),
        ("x --cmd 'echo a' --oracle file", "go together"),
    ],
)
def test_a_mistake_is_one_line_and_changes_nothing(repo, args, message):
    repo.write_baseline("report", "a\n", "echo a")
    assert message in repo.refuses("freeze", *shlex.split(args))


def test_replacing_keeps_the_date_and_unknown_keys_and_says_what_changed(repo):
    repo.write_baseline("report", "a\n", "echo a", owner="billing")
    repo.commit()
    result = repo.cli("freeze", "report", "--cmd", "echo b", "--force")
    assert "the command changed from `echo a` to `echo b`" in result.stdout
    assert "golden-hooks approve " in result.stdout and "+b" in result.stdout
    meta = meta_of(repo, "report")
    assert (meta["createdAt"], meta["owner"]) == ("2020-01-02T03:04:05.678Z", "billing")
    repo.cli("freeze", "report", "--cmd", "echo c", "--reason", "Now c")
    assert len(repo.verify("--staged").findings("marked-update")) == 2


def test_from_a_subfolder_paths_are_typed_here_and_commands_run_at_home(repo):
    repo.write_baseline("first", "a\n", "echo a")
    repo.write("sub/data.txt", "data\n")
    repo.cli("freeze", "data", "--file", "data.txt", cwd="sub")
    result = repo.cli("freeze", "cat", "--cmd", "cat sub/data.txt", cwd="sub")
    assert f"commands run in {repo.path}" in result.stderr
    assert meta_of(repo, "data")["file"] == "sub/data.txt"
    assert repo.cli("check", cwd="sub").stdout == "MATCH cat\nMATCH data\nMATCH first\n"
    assert not (repo / ".golden/.gitattributes").exists()


def test_the_callers_environment_does_not_reach_the_output(folder):
    script = "import os, shutil, sys, time; print(shutil.get_terminal_size(), time.tzname[0],"
    script += " os.environ.get('LC_ALL'), hash('a'), os.environ['MODE'], repr(sys.stdin.read()))"
    command = f'{PYTHON} -S -c "{script}"'
    caller = {"COLUMNS": 50, "TZ": "PST8PDT", "LC_ALL": "C", "PYTHONHASHSEED": 7, "MODE": "slow"}
    folder.cli("freeze", "env", "--cmd", command, "--env", "MODE=fast")
    assert re.search(rb"columns=80.* UTC C.UTF-8 -?\d+ fast ''", output_of(folder, "env"))
    folder.cli("check", env=caller, stdin="other")
    folder.cli("freeze", "own", "--cmd", "echo $TZ", "--inherit-env", env={"TZ": "UTC"})
    assert "+PST8PDT" in folder.cli("check", "own", env=caller, code=1).stderr


def test_unstable_output_is_refused_with_a_mask_that_fits(folder):
    folder.write("total", "5\n")
    command = "echo start; echo req-$$ total $(cat total)"
    refusal = folder.cli("freeze", "log", "--cmd", command, code=2).stderr
    assert re.search(r"2 +-req-\d+ total 5", refusal) and "start" not in refusal
    assert not (folder / ".golden").exists()
    suggested = shlex.split(refusal.partition("add: ")[2])
    assert folder.cli("freeze", "log", "--cmd", command, *suggested).stderr == ""
    assert [mask["varied"] for mask in meta_of(folder, "log")["masks"]] == [True]
    folder.cli("check")

    folder.write("total", "6\n")
    assert "+req-<masked> total 6" in folder.cli("check", code=1).stderr
    folder.cli("check", "--update")
    assert output_of(folder, "log") == b"start\nreq-<masked> total 6\n"
    folder.cli("check")
    folder.cli("freeze", "once", "--cmd", command, "--once")


@pytest.mark.parametrize(
    ("command", "advice"),
    [
        (f'{PYTHON} -S -c "print(set(map(str, range(50))))"', "sort the output"),
        ("date +%H:%M:%S", "--named-mask timestamp"),
        ("echo a; mkdir made", "exit code differed between two runs: 0, then 1"),
    ],
    ids=["hash seed", "clock", "exit code"],
)
def test_other_kinds_of_instability(folder, command, advice):
    options = {"code": 2, "env": {"PYTHONHASHSEED": None}}
    assert advice in folder.cli("freeze", "x", "--cmd", command, "--inherit-env", **options).stderr


def test_doubtful_baselines_draw_warnings(repo):
    repo.write(".gitignore", "*.txt\n")
    masks = ("--mask", r"https:\S+", "--why", "a path", "--named-mask", "uuid")
    command = "echo https://example.com/a; pwd; date +%F"
    warnings = repo.cli("freeze", "x", "--cmd", command, *masks).stderr
    for text in ("both runs", "<uuid> hides nothing", "repo-path", "today's date", "git ignores"):
        assert text in warnings
    blind = repo.cli("freeze", "y", "--file", ".gitignore", "--mask", ".+", "--why", "all varies")
    assert "hide all of the output" in blind.stderr


@pytest.mark.parametrize("each", [(), ("--each", "*.in", "--stdin", "{input}")])
def test_a_command_that_prints_its_clones_path_passes_in_another_clone(repo, each):
    repo.write("a.in", "")
    frozen = repo.cli("freeze", "x", "--cmd", 'echo "no $PWD/a"; pwd >&2', "--stderr", *each)
    assert "stored with --named-mask repo-path" in frozen.stderr
    shutil.copytree(repo.path, repo.path.with_name("elsewhere"))
    assert "MATCH" in repo.cli("check", cwd=repo.path.with_name("elsewhere")).stdout


def test_a_path_that_only_ends_like_the_clones_is_not_masked(repo):
    assert repo.cli("freeze", "x", "--cmd", 'echo "https://host$PWD"').stderr == ""


@pytest.mark.parametrize(
    "flags", [("--cmd", "sed -i s/a/b/ a.in"), ("--cmd", "sed -i s/a/b/ {input}", "--each", "*.in")]
)
def test_a_refusal_names_the_files_that_the_command_has_changed(folder, flags):
    folder.write("a.in", "a\n")
    assert "has changed a.in; --writes" in folder.cli("freeze", "x", *flags, code=2).stderr


def test_stderr_is_pinned_beside_the_output(folder):
    folder.write("note", "old\n")
    folder.cli("freeze", "x", "--cmd", "echo out; cat note >&2", "--stderr")
    assert (output_of(folder, "x"), folder.read(".golden/x/stderr.txt")) == (b"out\n", "old\n")
    folder.write("note", "new\n")
    assert re.search(r"stderr.txt:\n.*-old\n.*\+new", folder.cli("check", code=1).stderr)
    written = folder.cli("check", "--update").stdout
    assert "stderr.txt" in written and "output.txt" not in written
    result = folder.cli("freeze", "x", "--cmd", "echo out", "--force")
    assert "removed .golden/x/stderr.txt" in result.stdout


def test_an_oracle_is_evidence_and_is_not_overwritten_lightly(repo):
    repo.write("own", "1.00\n")
    repo.write("theirs", "1.01\r\n")
    flags = ("--atol", "0.1", "--normalize-eol", "--oracle", "theirs", "--source", "bc 1.07")
    assert repo.cli("freeze", "sum", "--cmd", "cat own", *flags).stderr == ""
    assert output_of(repo, "sum") == b"1.01\n"
    assert repo.cli("list").stdout.endswith("\toracle\n")
    repo.commit()

    repo.write("own", "2.00\n")
    (drift,) = repo.verify(code=1).findings()
    assert drift["provenance"] == "oracle" and "bc 1.07" in drift["message"]
    assert "overwrite an oracle (bc 1.07)" in repo.refuses("check", "--update")
    assert "--force" in repo.refuses("freeze", "sum", "--cmd", "cat own", "--reason", "why")
    repo.cli("check", "--update", "--force")
    assert repo.cli("list").stdout.endswith("\tself-pinned\n")


def test_a_set_of_oracles_is_swapped_in_by_name_or_not_at_all(folder):
    for name in ("a", "b.v2", "c", "left"):
        folder.write_baseline(name, "1\n", "echo 1", invariants=["grep -q '^[0-9]'"])
    for file in ("a.json", "b.v2", "c/output.txt", "typo.txt"):
        folder.write(f"ref/{file}", "2\n")
    folder.write("ref/c/output.txt", "garbage\n")
    assert "c: ref/c/output.txt cannot be right" in folder.refuses("oracle", "ref", "--source", "R")
    assert "named after a baseline" in folder.refuses("oracle", "ref/c", "--source", "R")
    assert "own output" in folder.refuses("oracle", ".golden", "--source", "R")

    folder.write("ref/c/output.txt", "2\n")
    result = folder.cli("oracle", "ref", "--source", "R")
    assert "UNCHANGED left" in result.stdout and "ref/typo.txt" in result.stderr
    listed = [line.split("\t")[-1] for line in folder.cli("list").stdout.splitlines()]
    assert listed == ["oracle", "oracle", "oracle", "self-pinned"]
    assert "MISMATCH a (oracle: R)" in folder.cli("check", "a", code=1).stderr
    assert json.loads(output_of(folder, "b.v2")) == 2
