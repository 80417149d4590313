import os
import time

from golden_hooks.common import system
from tests.baselines.helpers import meta_of, output_of
from tests.support import GOLDEN_HOOKS


def test_a_mismatch_is_an_aligned_capped_diff_on_stderr_and_nothing_is_written(folder):
    lines = [f"line {number}\n" for number in range(100)]
    folder.write_baseline("inserted", "".join(lines), file="one")
    folder.write_baseline("rewritten", "".join(lines), file="all")
    folder.write_baseline("exit", "a\n", "echo a; echo broke >&2; exit 4")
    folder.write_baseline("latin", b"caf\xe9 \n", r"printf 'caf\350\n'")
    folder.write_baseline("same", "a\n", "echo a")
    folder.write("one", "".join([*lines[:2], "new\n", *lines[2:]]))
    folder.write("all", "".join(lines).upper())
    before = folder.state()
    result = folder.cli("check", code=1)
    assert result.stdout == "MATCH same\n"
    exit_code, inserted, latin, rewritten = result.stderr.split("MISMATCH ")[1:]
    assert exit_code == "exit\nthe exit code changed from 0 to 4: broke\n"
    assert inserted.split() == ["inserted", "3", "+new"]
    assert r"caf\xe9" in latin and r"caf\xe8" in latin
    assert rewritten.endswith("+60 more differing lines\n")
    assert folder.state() == before


def test_what_cannot_be_judged_is_an_error_and_the_rest_is_still_checked(folder):
    for name in ("edited", "good", "no-meta", "no-output", "not-json"):
        folder.write_baseline(name, "a\n", "echo a")
    folder.write_baseline("gone", "a\n", file="vanished.txt")
    folder.write_baseline("no-program", "a\n", "no-such-program")
    folder.write(".golden/edited/output.txt", "b\n")
    folder.write(".golden/not-json/meta.json", "{")
    folder.remove(".golden/no-meta/meta.json")
    folder.remove(".golden/no-output/output.txt")
    before = folder.state()
    for flags, good in (((), "MATCH good\n"), (("--update",), "UP-TO-DATE good\n")):
        result = folder.cli("check", *flags, code=2)
        assert result.stdout == good
        named = [line.split(": ")[2] for line in result.stderr.splitlines()]
        assert named == ["edited", "gone", "no-meta", "no-output", "no-program", "not-json"]
    assert folder.state() == before

    listing = folder.cli("list", code=2)
    sha = meta_of(folder, "good")["sha256"][:12]
    assert f"good\tcmd\t2020-01-02T03:04:05.678Z\t{sha}\tself-pinned\n" in listing.stdout
    assert "not-json" in listing.stderr and "no-meta" not in listing.stdout
    folder.cli("check", "edited", "no-output", "--update", "--force")
    assert output_of(folder, "edited") == output_of(folder, "no-output") == b"a\n"


def test_mistakes(folder):
    assert "there is no baseline" in folder.refuses("check")
    folder.write_baseline("report", "a\n", "echo b")
    assert "did you mean 'report'?" in folder.refuses("check", "report", "reprot", "--update")
    assert "needs --update" in folder.refuses("check", "--reason", "why")
    assert "needs a git repository" in folder.refuses("check", "--update", "--reason", "why")


def test_an_update_lists_what_it_wrote_and_leaves_all_else_alone(repo):
    repo.write_baseline("a", "old\n", "echo new", owner="billing")
    repo.write_baseline("b", "old\n", "echo new")
    repo.write_baseline("close", "1.000\n", "echo 1.001", compare="numbers", atol=0.01)
    repo.commit(files={".golden/a/NOTES.md": "notes\n"})
    old = meta_of(repo, "a")
    lines = repo.cli("check", "a", "close", "--update").stdout.splitlines()
    new = meta_of(repo, "a")
    assert lines[:4] == [
        f"UPDATED a [cmd] sha256={new['sha256'][:12]}",
        "  wrote .golden/a/meta.json",
        "  wrote .golden/a/output.txt",
        "UP-TO-DATE close",
    ]
    assert "needs a reason" in lines[4] and lines[-1].startswith("golden-hooks approve ")
    assert new == old | {"sha256": new["sha256"]}
    changed = repo.git("status", "--porcelain", "--ignored").split()[1::2]
    assert changed == [".golden/a/meta.json", ".golden/a/output.txt"]

    repo.cli("check", "--update", "--reason", "All is new")
    assert len(repo.verify("--staged").findings("marked-update")) == 2


def test_an_update_refuses_garbage_unless_forced(folder):
    folder.write_baseline("crash", "a\n", "echo half; exit 1")
    folder.write_baseline("emptied", "a\n", "echo")
    folder.write_baseline("not-json", "[1]\n", "echo oops", compare="json")
    folder.write_baseline("wrong", "1\n", "echo -1", invariants=["! grep -e -"])
    assert "now fails with exit code 1" in folder.refuses("check", "crash", "--update")
    assert "now empty" in folder.refuses("check", "emptied", "--update")
    assert "is violated" in folder.refuses("check", "wrong", "--update", "--force", code=1)
    assert "not usable JSON" in folder.cli("check", "--update", "--force", code=2).stderr
    assert (meta_of(folder, "crash")["exitCode"], output_of(folder, "emptied")) == (1, b"\n")
    assert output_of(folder, "not-json") == b"[1]\n"


def test_an_invariant_sees_unmasked_output_and_fails_a_matching_baseline(folder):
    mask = {"pattern": r"-?\d+", "why": "it varies"}
    folder.write_baseline(
        "x", "n=<masked>\n", "cat n", masks=[mask], invariants=["grep -q 'n=[0-9]'"]
    )
    folder.write("n", "n=1\n")
    folder.cli("check")
    folder.write("n", "n=-1\n")
    assert folder.cli("check", code=1).stderr.startswith("VIOLATED x: the invariant")


def test_a_timeout_ends_the_whole_group_and_is_not_drift(folder):
    folder.write_baseline("hang", "a\n", "sleep 60 & echo $! > pid; wait", timeout=1)
    result = folder.cli("check", code=2)
    assert "timed out after 1 s" in result.stderr and "MISMATCH" not in result.stderr
    pid = folder.read("pid").strip()
    deadline = time.monotonic() + 10
    while system.process_exists(int(pid)):
        if folder.run("ps", "-o", "stat=", "-p", pid, code=None).stdout.startswith("Z"):
            break  # Dead, and a container's first process may never collect it.
        assert time.monotonic() < deadline
        time.sleep(0.01)


def test_commands_run_side_by_side_unless_serial(folder):
    meet = "touch {}; until [ -e {} ]; do sleep 0.01; done; echo met"
    folder.write_baseline("a", "met\n", meet.format("a", "b"), timeout=30)
    folder.write_baseline("b", "met\n", meet.format("b", "a"), timeout=30)
    for name, serial in (("c", True), ("d", False), ("e", True)):
        folder.write_baseline(
            name, "ok\n", "mkdir lock && sleep 0.1 && rmdir lock && echo ok", serial=serial
        )
    folder.cli("check", "--jobs", "5")


def merge_conflict(repo, ours, theirs):
    """Two branches that each changed the baseline `x`."""
    repo.write_baseline("x", "base\n", "cat data")
    repo.commit()
    repo.git("switch", "--create", "side")
    repo.write_baseline("x", "theirs\n", **theirs)
    repo.commit()
    repo.git("switch", "main")
    repo.write_baseline("x", "ours\n", **ours)
    repo.commit(files={"data": "merged\n"})
    repo.git("-c", "merge.conflictStyle=diff3", "merge", "side", code=1)


def test_an_update_repairs_a_merge_conflict(repo):
    merge_conflict(repo, {"command": "cat data"}, {"command": "cat data", "owner": "billing"})
    assert "meta.json holds a merge conflict; to regenerate it" in repo.refuses("check")
    (finding,) = repo.verify("--only", "baselines", code=1).findings()
    assert finding["rule"] == "baseline-damaged" and "merge conflict" in finding["message"]
    conflicted = output_of(repo, "x")
    repo.cli("check", "--update", "--reason", "Both changes")
    assert (output_of(repo, "x"), meta_of(repo, "x")["owner"]) == (b"merged\n", "billing")
    repo.verify("--staged")

    repo.write(".golden/x/output.txt", conflicted)
    assert "output.txt holds a merge conflict" in repo.refuses("check")
    repo.cli("check", "--update")
    assert output_of(repo, "x") == b"merged\n"


def test_an_update_does_not_choose_between_conflicting_settings(repo):
    merge_conflict(repo, {"command": "sort data"}, {"command": "uniq data"})
    assert "`sort data` to `uniq data`" in repo.refuses("check", "--update", "--force")


def test_nested_baselines_are_labelled_and_run_in_their_own_folder(repo, folder):
    for place in (repo, folder):
        for home in ("api", "web"):
            place.write_baseline("name", f"{home}\n", "cat name", home=home)
            place.write(f"{home}/name", f"{home}\n")
        place.write_baseline("hidden", "a\n", "false", home="node_modules/x")
        place.write(".gitignore", "node_modules/\n")
        assert place.cli("check").stdout == "MATCH api/.golden/name\nMATCH web/.golden/name\n"
    assert repo.cli("check", cwd="web").stdout == "MATCH name\n"
    assert repo.cli("check", "../api/.golden/name/", cwd="web").stdout.count("MATCH") == 1
    assert "choose from api/.golden/name, web/.golden/name" in repo.refuses("check", "name")


def test_links_do_not_lead_reads_or_writes_outside(repo, folder):
    folder.write_baseline("x", "secret\n", "echo new")
    outside = folder.state()
    repo.write_baseline("file", "a\n", "echo new")
    repo.remove(".golden/file/output.txt")
    os.symlink(folder / ".golden/x/output.txt", repo / ".golden/file/output.txt")
    os.symlink(folder / ".golden/x", repo / ".golden/folder")
    result = repo.cli("check", "--update", "--force", code=2)
    assert "folder: not updated: the folder is a link" in result.stderr
    assert output_of(repo, "file") == b"new\n"
    repo.remove(".golden")
    os.symlink(folder / ".golden", repo / ".golden")
    assert "leads outside" in repo.refuses("check", "--update")
    assert "leads outside" in repo.refuses("freeze", "y", "--cmd", "echo a")
    assert folder.state() == outside


def test_a_full_disk_leaves_the_old_baseline(folder):
    folder.write_baseline("x", "a\n", "seq 100000")
    before = folder.state()
    limited = ("sh", "-c", 'ulimit -f 8; exec "$@"', "sh", *GOLDEN_HOOKS)
    result = folder.run(*limited, "check", "--update", code=2, env={"PYTHONDONTWRITEBYTECODE": 1})
    assert "cannot write" in result.stderr and len(result.stderr.splitlines()) == 1
    assert folder.state() == before
