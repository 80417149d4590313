import os
import sys

from golden_hooks.baselines.verify import verify_baselines
from golden_hooks.git.change import staged_change
from golden_hooks.git.repository import Repository
from golden_hooks.options import Options, Shard
from tests.baselines.helpers import by_baseline, meta_of, verify


def staged_report(repo, **options):
    with Repository.discover(repo.path) as opened:
        return verify_baselines(staged_change(opened), Options(**options))


def test_the_golden_lock_project_verifies_clean(repo, fixtures):
    repo.copy_in(fixtures / "golden-lock")
    repo.commit()
    report = repo.verify("--all").json
    assert (report["findings"], report["checked"]["baselines"]) == ([], 9)


def test_drift_points_at_the_stored_output_or_at_the_source(repo):
    repo.write_baseline("cmd", "a\nb\nc\n", "cat data", home="pkg")
    repo.write_baseline("file", "a\nb\nc\n", file="pkg\\data")
    repo.write_baseline("exit", "", "grep -q ^b pkg/data")
    repo.write_baseline("json", '{\n"a": 1.0,\n"b": 2.0}', file="doc", compare="json", atol=0.1)
    repo.commit(files={"pkg/data": "a\nb\nc\n", "doc": '{"b": 2.01, "a": 1}'})
    assert verify(repo, "--all").json["checked"]["baselines"] == 4
    repo.commit(files={"pkg/data": "a\nB\nc\n", "doc": '{\n\n\n\n"b": 3.0, "a": 1}'})
    found = {f["baseline"]: f for f in verify(repo, "--base", "HEAD~", code=1).findings()}
    assert {name: (f["rule"], f["path"], f["line"]) for name, f in found.items()} == {
        "cmd": ("baseline-drift", "pkg/.golden/cmd/output.txt", 2),
        "file": ("baseline-drift", "pkg/data", 2),
        "exit": ("baseline-drift", ".golden/exit/output.txt", None),
        "json": ("baseline-drift", "doc", 5),
    }
    assert (found["exit"]["expected_exit"], found["exit"]["actual_exit"]) == (0, 1)
    assert (found["json"]["json_path"], found["json"]["worst_deviation"]) == ("$.b", "1.0")
    assert found["cmd"]["provenance"] == "self-pinned" and "+B" in found["cmd"]["diff"]
    repo.run(
        "sh", "-c", found["cmd"]["hint"].partition("run: ")[2].replace("WHY IT CHANGED", "new")
    )
    assert repo.read("pkg/.golden/cmd/output.txt") == "a\nB\nc\n"


def test_a_change_reaches_own_files_sources_and_inputs(repo):
    repo.write_baseline("always", "a\n", "echo a")
    repo.write_baseline("file", "a\n", file="data")
    repo.write_baseline(
        "py", "a\n", "echo a", home="pkg", inputs=["*.py", "!skip.py", "../shared/"]
    )
    files = ("data", "top.py", "pkg/deep/a.py", "pkg/skip.py", "shared/x")
    repo.commit(files=dict.fromkeys(files, "a\n"))
    for path, reached in {
        "top.py": [],
        "pkg/skip.py": [],
        "pkg/deep/a.py": ["pkg/.golden/py"],
        "shared/x": ["pkg/.golden/py"],
        "data": [".golden/file"],
        ".golden/file/meta.json": [".golden/file"],
    }.items():
        repo.git("update-index", "--chmod=+x", path)
        report = staged_report(repo)
        assert list(report.passed) == [".golden/always", *reached]
        assert report.checked["skipped"] == 2 - len(reached)
        repo.git("reset", "--quiet")


def test_an_idle_commit_imports_nothing_heavy(repo):
    repo.write_baseline("cmd", "a\n", "echo a", inputs=["src/*.py", "*.py"])
    repo.write_baseline("file", "a\n", file="src/a.py")
    repo.commit(files={"src/a.py": "a\n", "README": "a\n"})
    repo.write("README", "b\n")
    repo.git("add", "README")
    command = (sys.executable, "-X", "importtime", "-m", "golden_hooks", "verify", "--staged")
    result = repo.run(*command, "--only", "baselines")
    imported = {line.rpartition("|")[2].strip() for line in result.stderr.splitlines()}
    assert "golden_hooks.baselines.reach" in imported and "2 skipped" in result.stdout
    assert not imported & {"pathspec", "regex", "hashlib", "decimal", "pygit2", "tempfile"}


def test_inputs_that_hide_changes_are_caught(repo):
    repo.write_baseline("partial", "a\n", "cat undeclared", inputs=["src/*.py"])
    repo.commit(files={"src/a.py": "", "undeclared": "a\n"})
    repo.commit(files={"undeclared": "b\n"})
    assert verify(repo, "--base", "HEAD~").json["checked"]["skipped"] == 1
    assert by_baseline(verify(repo, "--all", code=1)) == {"partial": "baseline-drift"}

    repo.commit(files={"undeclared": "a\n"})
    repo.write("src/a.py", "import new\n")
    repo.git("add", "src")
    repo.write("src/new.py", "")
    (warning,) = staged_report(repo).findings
    assert warning[:3] == ("untracked-input", "warning", "src/new.py")

    repo.remove("src")
    repo.git("add", "--all")
    assert [finding.rule for finding in staged_report(repo).findings] == ["input-unmatched"]
    repo.commit()
    assert [finding.rule for finding in staged_report(repo).findings] == ["input-unmatched"]


def test_the_index_is_judged_and_nothing_is_written(repo):
    repo.write_baseline("cmd", "good\n", "cat data")
    repo.write_baseline("file", "good\n", file="data")
    repo.write_baseline(
        "path", "<repo-path>\n", "pwd", masks=[{"name": "repo-path", "why": "varies"}]
    )
    repo.commit(files={"data": "good\n"})
    repo.write("data", "bad\n")
    report = staged_report(repo)
    assert report.ok and "temporary export" in report.notes[0]
    repo.git("add", "data")
    repo.write("data", "good\n")
    before = repo.state()
    assert by_baseline(verify(repo, "--staged", code=1)) == dict.fromkeys(
        ("cmd", "file"), "baseline-drift"
    )
    assert repo.state() == before


def test_each_fault_has_its_rule_and_none_is_drift(repo):
    for name in ("edited", "no-meta", "no-output", "not-json", "Twin", "twin"):
        repo.write_baseline(name, "a\n", "echo a")
    repo.write(".golden/edited/output.txt", "b\n")
    repo.write(".golden/not-json/meta.json", "{")
    repo.remove(".golden/no-meta/meta.json")
    repo.remove(".golden/no-output/output.txt")
    os.symlink("twin", repo / ".golden/link")
    repo.write_baseline("two words", "a\n", "echo a")
    repo.write_baseline("no-program", "", "no-such-program")
    repo.write_baseline("slow", "", "sleep 30", timeout=0.1)
    repo.write_baseline("mask", "a\n", "echo a", masks=[{"pattern": "(", "why": "x"}])
    repo.write_baseline("invariant", "a\n", "echo a", invariants=["echo no >&2; false"])
    repo.write_baseline("no-source", "a\n", file="missing")
    repo.write_baseline("glob", "a\n", "echo a", inputs=["\\"])
    result = verify(repo, code=1)
    twins = (
        ("Twin", "twin") if len({"Twin", "twin"} & set(os.listdir(repo / ".golden"))) > 1 else ()
    )
    assert by_baseline(result) == {
        **dict.fromkeys(("edited", "link", "no-meta", "no-output", "not-json"), "baseline-damaged"),
        **dict.fromkeys((*twins, "two words"), "baseline-name"),
        "no-program": "command-not-started",
        "slow": "command-timeout",
        "mask": "mask-invalid",
        "invariant": "invariant-violated",
        "no-source": "source-missing",
        "glob": "input-unmatched",
    }
    assert [path for rule, path in result.errors if rule == "baseline-damaged"] == [
        ".golden/edited/output.txt",
        ".golden/link",
        ".golden/no-meta/meta.json",
        ".golden/no-output/output.txt",
        ".golden/not-json/meta.json",
    ]


def test_shards_together_equal_one_run(repo):
    for number in range(7):
        repo.write_baseline(f"b{number}", "0\n", f"echo {number % 2}")
    repo.write_baseline("idle", "a\n", file="data")
    repo.commit(files={"data": "a\n"})
    whole = staged_report(repo)
    shards = [staged_report(repo, shard=Shard(number, 3)) for number in (1, 2, 3)]
    assert sorted(path for shard in shards for path in shard.passed) == list(whole.passed)
    paths = sorted(finding.path for shard in shards for finding in shard.findings)
    assert paths == [finding.path for finding in whole.findings] and len(paths) == 3
    for counter, total in (("baselines", 7), ("skipped", 1)):
        assert sum(shard.checked[counter] for shard in shards) == whole.checked[counter] == total


def test_an_untrusted_change_runs_nothing_and_reads_only_what_it_holds(repo, folder):
    secret = folder.write("secret", "secret\n")
    repo.write_baseline("cmd", "", "touch ran")
    repo.write_baseline("damaged", "", "touch ran", sha256="0" * 64)
    repo.write_baseline("invariant", "a\n", file="data", invariants=["touch ran"])
    repo.write_baseline("file", "b\n", file="data")
    repo.write_baseline("outside", "a\n", file=str(secret))
    repo.write_baseline("ignored", "a\n", file="token")
    repo.commit(files={"data": "a\n", ".gitignore": "token\n", "token": "secret\n"})
    report = staged_report(repo, everything=True, untrusted=True, allow_outside=True)
    assert [finding.rule for finding in report.findings] == ["baseline-damaged", "baseline-drift"]
    assert (report.checked["skipped"], report.passed) == (4, ())
    assert "4 baselines not reproduced" in report.notes[0]
    assert not (repo / "ran").exists()


def test_a_wider_mask_needs_a_marker_and_shows_what_it_hides(repo):
    freeze = ("freeze", "log", "--cmd", "echo req-$$ total 5", "--force")
    repo.cli(*freeze, "--mask", r"req-\d+", "--why", "random")
    repo.commit()
    repo.cli(*freeze, "--mask", "req-.*", "--why", "random")
    assert meta_of(repo, "log")["masks"][0]["why"] == "random"
    result = repo.verify(code=1)
    assert ("unmarked-update", ".golden/log/meta.json") in result.errors
    (widened,) = result.findings("mask-widened")
    assert "-<masked> total 5" in widened["diff"]
