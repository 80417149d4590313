"""`--variant`, `--only-if`, and taking another machine's output with `verify --patch`."""

import os
import sys

import pytest

from tests.baselines.helpers import by_baseline, meta_of, output_of, verify

OLD, NEW, THIRD = ({"PY": f"Python 3.{minor}"} for minor in (11, 13, 14))
VARIANT = ("--variant", "echo $PY")
IN_CI = ("--only-if", 'test -n "$CI"')
CI = {"CI": "1"}
NEW_RESULT = ".golden/help/variants/python-3.13/result.json"


@pytest.fixture
def tool(repo):
    repo.commit(files={"tool.sh": 'echo "help on $PY"; echo "$PY" > out.txt\n'})
    flags = ("--writes", "out.txt", "--stderr", "--once", *VARIANT)
    repo.cli("freeze", "help", "--cmd", "sh tool.sh", *flags, env=OLD)
    repo.commit()
    return repo


def take(repo, patch):
    repo.git("apply", "--index", "--whitespace=nowarn", patch)


def test_a_new_variant_is_taken_back_by_its_id(tool):
    tool.cli("check", "--update", env=NEW)
    tool.cli("restore", tool.verify("--only", "markers", code=1).findings()[0]["id"])
    assert tool.git("status", "--porcelain") == ""


def test_each_key_has_its_output_and_a_new_one_needs_a_marker(tool):
    assert (
        "no output is stored for the variant python-3.13"
        in tool.cli("check", env=NEW, code=1).stderr
    )
    assert by_baseline(verify(tool, env=NEW, code=1)) == {"help": "baseline-missing"}
    tool.cli("check", "--update", env=NEW)
    assert ("unmarked-update", NEW_RESULT) in tool.verify(env=NEW, code=1).errors
    tool.cli("approve", "help", "--reason", "a newer Python")
    tool.verify(env=OLD)
    tool.commit()
    assert "\tpython-3.11,python-3.13\t" in tool.cli("list").stdout
    tool.write("tool.sh", 'echo "help on $PY"; echo "Python 3.11" > out.txt\n')
    verify(tool, env=OLD)
    (finding,) = verify(tool, env=NEW, code=1).findings()
    assert finding["path"] == ".golden/help/variants/python-3.13/files/out.txt"
    assert by_baseline(verify(tool, env={"PY": "../x"}, code=1)) == {"help": "condition-failed"}
    tool.write(NEW_RESULT, "[]")
    assert by_baseline(verify(tool, env=NEW, code=1)) == {"help": "baseline-damaged"}


def test_review_takes_a_variant_and_a_rename_hides_none(tool):
    assert "1 accepted" in tool.cli("review", stdin="a\na newer Python\n", env=NEW).stdout
    tool.commit()
    tool.git("mv", ".golden/help", ".golden/usage")
    tool.verify(env=NEW)
    tool.cli("check", "--update", env=THIRD)
    result = ".golden/usage/variants/python-3.14/result.json"
    assert ("unmarked-update", result) in tool.verify(env=THIRD, code=1).errors
    tool.cli("approve", "--all", "--reason", "a third Python")
    tool.verify("--staged", env=THIRD)


def test_amend_moves_the_output_into_a_variant_and_back(repo):
    repo.write_baseline("help", "Python 3.11\n", "echo $PY")
    repo.commit()
    repo.cli("amend", "help", *VARIANT, "--reason", "it differs", env=OLD)
    assert repo.read(".golden/help/variants/python-3.11/output.txt") == "Python 3.11\n"
    assert meta_of(repo, "help")["sha256"] is None
    repo.verify("--staged", env=OLD)
    repo.cli("check", "--update", "--reason", "a newer Python", env=NEW)
    repo.commit()
    repo.cli("amend", "help", "--no-variant", "--reason", "one is enough", env=NEW)
    assert output_of(repo, "help") == b"Python 3.13\n"
    assert not (repo / ".golden/help/variants").exists()


@pytest.mark.parametrize(
    "keys", [{"onlyIf": "false"}, {"stdinText": "x"}, {"writes": ["!x"]}, {"args": "x"}]
)
def test_a_setting_that_could_weaken_a_check_needs_a_marker(repo, keys):
    repo.write_baseline("a", "1\n", "echo 1")
    repo.commit()
    repo.write_baseline("a", "1\n", "echo 1", **keys)
    assert repo.verify(code=1).errors == [("unmarked-update", ".golden/a/meta.json")]


def test_a_skip_is_counted_and_named_and_a_broken_condition_is_an_error(repo):
    repo.write_baseline("a", "1\n", "echo 2")
    repo.write_baseline("b", "1\n", "echo 2", onlyIf="command -v no-such-program")
    repo.commit()
    repo.cli("amend", "a", *IN_CI, "--reason", "slow")
    assert output_of(repo, "a") == b"1\n"
    report = verify(repo).json
    assert (report["checked"]["baselines"], report["checked"]["skipped"]) == (0, 2)
    assert any(note.endswith("does not hold: a") for note in report["notes"])
    assert repo.cli("check", "--update").stdout.count("SKIPPED") == 2
    repo.write_baseline("b", "1\n", "echo 2", onlyIf="tesst -n x")
    rules = by_baseline(verify(repo, env=CI, code=1))
    assert rules == {"a": "baseline-drift", "b": "condition-failed"}


def test_no_edit_of_the_project_can_switch_a_baseline_off(repo):
    conditions = {
        "script": "sh ready.sh",
        "quiet-script": "sh ready.sh 2>/dev/null || false",
        "switch": "test ! -e off",
        "ignored": "test -f data/set",
        "absent": "test -f data/other",
    }
    for name, condition in conditions.items():
        repo.write_baseline(name, "1\n", "echo 1", onlyIf=condition)
    repo.commit(files={"ready.sh": "exit 0\n", ".gitignore": "data/\n"})
    repo.write("data/set", "")
    assert by_baseline(verify(repo, "--all", code=1)) == dict.fromkeys(
        ("script", "quiet-script"), "condition-failed"
    )
    repo.write("ready.sh", "exit 1\n")
    repo.write("off", "")
    result = verify(repo, code=1)
    assert by_baseline(result) == dict.fromkeys(("script", "switch"), "condition-failed")
    repo.cli("amend", "script", "--only-if", "command -v sh", "--reason", "ask the machine")


def test_a_question_may_read_a_version_file_but_no_script_and_no_own_module(repo, tmp_path):
    # A copy that is installed elsewhere, as by `pip install .`.
    for name in ("mytool", "other"):
        (tmp_path / f"{name}.py").write_text("")
    env = {"PYTHONPATH": f"{tmp_path}{os.pathsep}{repo / 'lib'}"}
    python = f"{sys.executable} -S -c"
    conditions = {
        "shim": "grep -q 3 .python-version",
        "library": f"{python} 'import other'",
        "installed": f"{python} 'import mytool'",
        "broken": f"{python} 'import plugin'",
    }
    files = {".python-version": "3.11\n", "key.sh": "echo a\n", "src/mytool/__init__.py": ""}
    repo.commit(files={**files, "lib/plugin.py": "1 / 0\n"})
    for name, condition in conditions.items():
        repo.write_baseline(name, "1\n", "echo 1", onlyIf=condition)
    key = ("amend", "--reason", "it differs", "--variant")
    repo.cli(*key, "cat .python-version", "shim")
    assert "depends on the project" in repo.cli(*key, "sh key.sh", "shim", code=2).stderr
    assert by_baseline(verify(repo, "--all", env=env, code=1)) == dict.fromkeys(
        ("installed", "broken"), "condition-failed"
    )


def test_the_patches_of_two_machines_apply_together_and_approve_nothing(tool, tmp_path):
    for name, env in (("new", NEW), ("third", THIRD)):
        result = verify(tool, "--patch", tmp_path / name, env=env, code=1)
        assert f"git apply --index --whitespace=nowarn {name}" in result.json["notes"][-1]
    assert tool.git("status", "--porcelain") == ""
    take(tool, tmp_path / "new")
    take(tool, tmp_path / "third")
    assert ("unmarked-update", NEW_RESULT) in tool.verify("--staged", env=OLD, code=1).errors
    verify(tool, "--patch", tmp_path / "new", env=THIRD)
    assert not (tmp_path / "new").exists()
    assert "no patch" in tool.refuses("verify", "--patch", "tool.sh")


def test_a_patch_is_exact_and_starts_what_only_ci_can_produce(repo, tmp_path):
    odd = r"printf 'a \r\n\377\t'; printf '\0\1' > o.bin"
    repo.commit(files={"in/a": "a\n", ".gitignore": "*.bin\n"})
    flags = ("--writes", "o.bin", "--stderr", *IN_CI)
    assert "no output is stored" in repo.cli("freeze", "gpu", "--cmd", odd, *flags).stderr
    repo.cli("freeze", "s", "--each", "in/*", "--cmd", "cat {input}", "--once")
    secret = {"API_TOKEN": "Zk3q9XbT71LmWc04"}
    for name, command in (("leaks", "echo $API_TOKEN"), ("crashes", "echo oops; exit 3")):
        repo.write_baseline(name, "1\n", command)
    repo.write_baseline("zips", "1\n", "yes $API_TOKEN | head | gzip -n")
    repo.write_baseline("oracle", "1\n", "echo 2", oracle={"source": "them"})
    repo.commit(files={"in/a": "A\n", "in/b": "b\n"})
    patch = tmp_path / "ci.patch"
    notes = verify(repo, "--all", "--patch", patch, env=CI | secret, code=1).json["notes"]
    left_out = [note.split()[4].rstrip(",") for note in notes if "leaves out" in note]
    assert sorted(left_out) == ["crashes", "leaks", "oracle", "zips"]
    assert secret["API_TOKEN"].encode() not in patch.read_bytes()
    take(repo, patch)
    assert output_of(repo, "gpu") == b"a \r\n\xff\t"
    assert (repo / ".golden/gpu/files/o.bin").read_bytes() == b"\0\1"
    assert repo.cli("check", "gpu", "s", env=CI).stdout.count("MATCH") == 3
    assert ("unmarked-update", ".golden/gpu/meta.json") in repo.verify("--staged", code=1).errors


def test_an_oracle_needs_no_program_and_other_variants_keep_theirs(tool):
    tool.write("reference/help", "by hand\n")
    flags = ("--oracle", "reference/help", "--source", "them", *IN_CI)
    tool.cli("freeze", "gpu", "--cmd", "solver-that-only-ci-has", *flags)
    assert output_of(tool, "gpu") == b"by hand\n"
    tool.cli("oracle", "reference", "--source", "them", env=OLD)
    tool.cli("check", "--update", env=NEW)
    assert "oracle" in tool.cli("check", "--update", env=OLD, code=2).stderr
