"""Each class of difference, and the verdict that it leads to."""

import hashlib

import pytest

from tests.compare.project import RANDOM, USUAL, classes, finding, script


def test_same_behaviour_passes_and_the_report_says_what_was_compared(project):
    paths = 'pwd; echo "$HOME $TMPDIR"; pwd | cksum; pwd > where; echo "$1" >&2; exit 3'
    commit = project.behaviours(paths=(paths, paths))
    before = project.state()
    result = project.compare("--rtol", "0.5", "--named-mask", "uuid", code=0)
    assert project.state() == before
    assert result.findings() == [] and classes(result) == {"a": "same", "paths": "same"}
    assert result.json["cases"][0]["sha256"] == hashlib.sha256(b"a\n").hexdigest()
    record = result.json["comparison"]
    assert record["references"][0]["commit"] == record["candidate"]["commit"] == commit
    assert list(record["candidate"]["uncommitted"]) == ["prog.sh"]
    assert (record["rtol"], record["masks"][0]["name"]) == (0.5, "uuid")

    project.write("corpus/a", "edited\n")
    project.commit()
    later = project.compare(
        "--candidate", "HEAD", usual=("--reference", commit, *USUAL[2:]), code=0
    )
    assert later.json["comparison"]["corpus"]["digest"] != record["corpus"]["digest"]


def test_each_thing_that_a_case_does_is_observed_separately(project):
    project.write("kept", "kept\n")
    project.behaviours(
        out=("echo 1", "echo 2"),
        order=("echo x; echo y", "echo y; echo x"),
        stream=("echo x", "echo x >&2"),
        code=("exit 1", "exit 2"),
        creates=("echo 1 > new", "echo 2 > new"),
        changes=('echo 1 >> "$1"', ":"),
        deletes=(":", "rm kept"),
        mode=(": > new", ": > new; chmod +x new"),
        home=(":", ': > "$HOME/.rc"'),
        rewrites=(":", "echo kept > kept"),
        crash=(":", "kill -SEGV $$"),
    )
    result = project.compare(code=1)
    observed = {
        f["path"].removeprefix("corpus/"): {one["observed"] for one in f["differences"]}
        for f in result.findings("compare-mismatch")
    }
    assert "exit code" in observed.pop("crash")
    assert observed == {
        **{name: {"stdout"} for name in ("out", "order")},
        "stream": {"stdout", "stderr"},
        "code": {"exit code"},
        **{name: {"files"} for name in ("creates", "changes", "deletes", "mode", "home")},
    }
    edit = finding(result, "changes")["diff"]
    assert "-1" in edit and "-changes" not in edit
    assert "deleted kept" in finding(result, "deletes")["diff"]
    assert "1 became 2" in finding(result, "code")["message"]

    replay = finding(result, "out")["replay"]
    assert replay in finding(result, "out")["hint"]
    alone = project.run("sh", "-c", f"{replay} --format json", code=1)
    assert classes(alone) == {"out": "mismatch"}


def test_noise_blocks_until_a_mask_covers_it(project):
    project.behaviours(noisy=(f"echo id {RANDOM}",) * 2)
    result = project.compare(code=2)
    assert classes(result) == {"a": "same", "noisy": "nondeterminism"}
    assert "--mask" in finding(result, "noisy")["hint"]
    project.compare("--mask", r"(?<=id )\w+", "--why", "random", code=0)


def test_random_names_of_files_can_be_masked(project):
    project.behaviours(names=(f"mktemp; echo x > log-{RANDOM}",) * 2)
    project.compare("--named-mask", "temp-path", "--mask", r"log-\w+", "--why", "random", code=0)


def test_neither_noise_nor_a_mask_hides_a_real_difference(project):
    project.behaviours(
        beside=(f"echo {RANDOM} total 5", f"echo {RANDOM} total 6"),
        appended=(f"echo {RANDOM}", f"echo {RANDOM}; echo more"),
        masked=("echo id 5", "echo id 6"),
        wide=(f"echo id {RANDOM} total 5", f"echo id {RANDOM} total 6"),
        both=(f"echo 5; echo id {RANDOM}", f"echo 6; echo id {RANDOM}"),
    )
    result = project.compare("--mask", "id .*", "--why", "random", code=1)
    assert [name for name, kind in classes(result).items() if kind != "mismatch"] == ["a"]
    assert "under the mask /id .*/" in finding(result, "masked")["message"]
    assert "+id 6" in finding(result, "masked")["diff"]
    (both,) = finding(result, "both")["differences"]
    assert "+id " in both["raw_diff"] and "+6" in both["raw_diff"]
    assert "id" not in both["normalized_diff"] and "+6" in both["normalized_diff"]


def test_a_difference_that_pins_remove_is_the_environment(project):
    project.behaviours(zone=("echo UTC", 'echo "$TZ"'))
    abroad = {"TZ": "Asia/Tokyo"}
    result = project.compare(code=2, env=abroad)
    assert classes(result)["zone"] == "environment"
    assert result.json["verdict"] == "blocked" and "--env" in finding(result, "zone")["hint"]
    project.compare("--inherit-env", code=1, env=abroad)
    assert project.compare("--env", "TZ=UTC", code=0, env=abroad).findings() == []


def test_noise_that_pins_remove_does_not_block_an_equal_candidate(project):
    project.behaviours(order=('echo "${PYTHONHASHSEED:-$$}"',) * 2)
    found = finding(project.compare(code=0, env={"PYTHONHASHSEED": None}), "order")
    assert (found["rule"], found["severity"]) == ("compare-environment", "warning")


def test_a_flaky_candidate_is_not_taken_for_the_environment(project, tmp_path):
    once = f"[ -e {tmp_path}/seen ] || echo odd; : > {tmp_path}/seen"
    project.behaviours(flaky=(":", once))
    assert classes(project.compare(code=1))["flaky"] == "mismatch"


def test_what_was_not_observed_blocks_even_if_both_sides_agree(project):
    project.behaviours(
        absent=("no-such-program",) * 2,
        forbidden=(":", "./corpus/a"),
        crash=("kill -SEGV $$",) * 2,
        hangs=("sleep 60",) * 2,
    )
    result = project.compare("--timeout", "1", code=2)
    assert {rule for rule, _ in result.errors} == {"compare-unobserved"}
    assert len(result.errors) == 4


def test_the_comparators_of_baselines_apply(project):
    old = f"""echo '{{"a": 1.0, "id": "x'{RANDOM}'", "b": "x'{RANDOM}'"}}'; printf 'ok\\r\\n' >&2"""
    new = f"""echo '{{"b":"x'{RANDOM}'","id":"x'{RANDOM}'","a":1.001}}'; echo ok >&2"""
    project.versions(old, new)
    flags = ("--compare", "json", "--normalize-eol", "--mask", r"x\w+", "--why", "random")
    project.compare(*flags, "--atol", "0.01", code=0)
    assert "$.a" in finding(project.compare(*flags, code=1), "a")["message"]
    assert classes(project.compare(*flags[:3], "--atol", "1", code=2)) == {"a": "nondeterminism"}


def test_several_references_separate_the_contract_from_what_varied(project):
    inputs = ("a", "stable", "varied", "novel", "banner")
    first = project.versions(
        script(stable="echo 1", varied="echo 1", novel="echo 1", banner="echo v1"), "", inputs
    )
    project.versions(
        script(stable="echo 1", varied="echo 2", novel="echo 2", banner="echo v2"),
        script(stable="echo 3", varied="echo 2", novel="echo 3", banner="echo v3"),
    )
    flags = ("--reference", first, "--mask", r"v\d", "--why", "the version")
    result = project.compare(*flags, code=1)
    assert classes(result) == {
        "a": "same",
        "stable": "mismatch",
        "varied": "version-specific",
        "novel": "mismatch",
        "banner": "version-specific",
    }
    assert "all references agree" in finding(result, "stable")["message"]
    assert "behaves as the reference HEAD" in finding(result, "varied")["message"]
    project.compare(*flags, "--case", "corpus/varied", code=0)


def test_shards_together_equal_one_run(project):
    project.behaviours(b=("echo 1", "echo 2"), c=(":", ":"), d=(":", "exit 127"))
    flags = ("--mutate", "1", "--scenario", "duplicate")
    whole = project.compare(*flags, code=1).json
    shards = [
        project.cli("compare", *USUAL, *flags, "--format=json", f"--shard={n}/3", code=None).json
        for n in (1, 2, 3)
    ]
    for key in ("cases", "findings"):
        together = [item for shard in shards for item in shard[key]]
        assert sorted(together, key=str) == sorted(whole[key], key=str)
    assert [shard["checked"]["cases"] for shard in shards] == [4, 4, 4]
    assert [shard["verdict"] for shard in shards] == ["failed", "passed", "failed"]
    assert all(s["comparison"]["corpus"] == whole["comparison"]["corpus"] for s in shards)


def on_runs(tmp_path, name, pattern):
    """Shell code that prints 2 on the runs whose number matches, and 1 on all others."""
    count = f'"{tmp_path}/{name}-$word"'
    branches = f"{pattern}) echo took 2;; *) echo took 1;;"
    return f"echo >> {count}; case $(($(wc -l < {count}))) in {branches} esac"


DIGITS = ("--mask", r"\d+", "--why", "timing")


def test_a_mask_does_not_excuse_a_flaky_candidate_where_the_reference_is_steady(project, tmp_path):
    project.behaviours(b=("echo took 1", on_runs(tmp_path, "new", "1")))
    assert "never varied" in finding(project.compare(*DIGITS, code=1), "b")["message"]


def test_coarse_noise_that_another_case_shows_in_the_reference_is_excused(project, tmp_path):
    varying = on_runs(tmp_path, "old", "2")
    project.behaviours(b=("echo took 1", on_runs(tmp_path, "new", "1")), c=(varying, "echo took 1"))
    project.compare(*DIGITS, code=0)


def test_a_mismatch_where_other_cases_are_noisy_gets_more_runs_of_the_reference(project, tmp_path):
    rarely, soon = on_runs(tmp_path, "old", "15"), on_runs(tmp_path, "old", "2")
    project.behaviours(b=(rarely, "echo took 2"), c=(soon, "echo took 1"))
    found = classes(project.compare(code=2))
    assert found == {"a": "same", "b": "nondeterminism", "c": "nondeterminism"}


@pytest.mark.parametrize("ending", ["| cat", "2>&1 | cat", "2>/dev/null; echo $?"])
@pytest.mark.parametrize("shell", ["sh", "bash"])
def test_a_missing_program_is_unobserved_behind_a_later_command(project, shell, ending):
    project.behaviours(b=("./no-such-helper", "./no-such-helper"))
    usual = (*USUAL[:-1], f"{shell} prog.sh {{input}} {ending}")
    assert classes(project.compare(code=2, usual=usual)) == {"a": "same", "b": "unobserved"}


def test_a_candidate_that_hangs_repeatably_is_a_mismatch(project, tmp_path):
    once = f"mkdir {tmp_path}/once 2> /dev/null && sleep 60; :"
    project.behaviours(hangs=(":", "sleep 60"), once=(":", once), slow=("sleep 1.1", "sleep 60"))
    result = project.compare("--timeout", "2", "--jobs", "3", "--accept", "--reason", "x", code=1)
    assert classes(result) == {
        "a": "same",
        "hangs": "mismatch",
        "once": "unobserved",
        "slow": "unobserved",
    }
    assert "twice, where the reference HEAD answers" in finding(result, "hangs")["message"]
    project.compare("--timeout", "1", "--control=corpus/hangs", "--case=corpus/hangs", code=1)


def test_an_invisible_difference_is_named_once(project):
    project.versions("printf 'a\\nb\\n'", "printf 'a\\r\\nb\\r\\n'")
    assert project.cli("compare", *USUAL, code=1).stdout.count("only line ends differ") == 1
