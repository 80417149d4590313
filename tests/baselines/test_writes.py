"""`--writes`, and the defaults for commands and sources that produce files without it."""

import io
import os
import signal
import subprocess
import time
from pathlib import Path

import pytest
from PIL import Image

from golden_hooks.baselines.writes.copy import Copy, Original
from tests.baselines.helpers import by_baseline, meta_of, output_of, verify
from tests.support import GOLDEN_HOOKS

GENERATE = "mkdir -p out && echo 119 > out/total.txt && cp logo.png out/ && echo done\n"


def png(colour):
    Image.new("RGB", (4, 4), colour).save(data := io.BytesIO(), "PNG")
    return data.getvalue()


def own_files(repo):
    return {p: data for p, data in repo.state().items() if not {".git", ".golden"} & set(p.parts)}


def age(path):
    os.utime(path, (time.time() - 60,) * 2)


@pytest.fixture
def generator(repo):
    repo.write_baseline(
        "gen", "", "sh gen.sh", writes=["out/"], inputs=["gen.sh", "logo.png"], plainTerminal=True
    )
    repo.commit(files={".gitignore": "out/\nfiles/\n", "gen.sh": GENERATE, "logo.png": png("red")})
    repo.cli("check", "--update", "--reason", "start")
    repo.commit()
    repo.write("out/total.txt", "119\n")
    repo.write("out/mine.txt", "keep me\n")
    return repo


def test_written_files_are_committed_though_ignored_and_shown_by_name(generator, tmp_path):
    clone = generator.clone(tmp_path / "clone")
    assert (clone / ".golden/gen/files/out/logo.png").read_bytes() == png("red")
    verify(clone, "--all")
    clone.write("gen.sh", GENERATE.replace("119", "120") + "echo 1 > out/new.txt")
    clone.write("logo.png", png("blue"))
    findings = {
        found["path"].rpartition("/")[2]: found for found in verify(clone, code=1).findings()
    }
    assert "out/total.txt differs" in findings["total.txt"]["message"]
    assert "+120" in findings["total.txt"]["diff"]
    assert "newly written" in findings["new.txt"]["message"]
    assert "data:image/" in clone.cli("verify", "--format", "html", code=1).stdout
    assert not (clone / "out").exists()


def test_a_stale_copy_satisfies_nothing_and_stays_untouched(generator):
    generator.write("gen.sh", "mkdir -p out; cat out/*.txt; cp logo.png out/; echo done\n")
    generator.git("add", "gen.sh")
    generator.write("gen.sh", GENERATE)  # So the staged program runs in a copy of an export.
    before = own_files(generator)
    (finding,) = verify(generator, "--staged", code=1).findings()
    assert "out/total.txt" in finding["message"] and "not written" in finding["message"]
    generator.cli("check")
    assert own_files(generator) == before


def test_a_change_of_the_set_of_files_or_of_the_globs_needs_a_marker(generator):
    generator.write("gen.sh", GENERATE + "echo '*' > out/.gitignore\n")
    generator.cli("check", "--update")
    assert generator.read(".golden/gen/files/out/_.gitignore") == "*\n"
    assert ("unmarked-update", ".golden/gen/meta.json") in generator.verify(code=1).errors
    generator.cli("approve", "gen", "--reason", "a further file")
    generator.commit()
    generator.write("gen.sh", "echo done\n")
    assert "no longer writes" in generator.refuses("check", "--update")
    generator.git("checkout", "gen.sh")
    generator.cli("amend", "gen", "--writes", "!out/*.png", "--reason", "fonts differ")
    assert list(meta_of(generator, "gen")["written"]) == ["out/.gitignore", "out/total.txt"]
    assert not (generator / ".golden/gen/files/out/logo.png").exists()
    generator.remove(".golden/.updates")
    assert ("unmarked-update", ".golden/gen/meta.json") in generator.verify(code=1).errors


def test_members_that_run_at_once_see_only_their_own_files(repo):
    repo.commit(files={f"in/{name}": f"{name}\n" for name in "abc"})
    command = "mkdir out && cp {input} out/ && cp {input} r.txt && sleep 0.3 && ls out && pwd"
    flags = ("--writes", "r.txt", "--writes", "!out", "--named-mask", "repo-path", "--jobs", "3")
    repo.cli("freeze", "s", "--each", "in/*", "--cmd", command, *flags, "--once")
    for name in "abc":
        assert output_of(repo, f"s--{name}") == f"{name}\n<repo-path>\n".encode()
        assert repo.read(f".golden/s--{name}/files/r.txt") == f"{name}\n"
    repo.cli("check", "--jobs", "1")


def test_an_undeclared_write_is_an_error_of_its_own_baseline_and_harms_nothing(repo):
    commands = {
        "a-edits": "echo x >> data.txt",
        "b-reads": "cat data.txt",
        "c-creates": "touch stray.txt",
        "d-ignored": "echo x > plots/old.png",
        "e-beside": "echo x > big/0.txt",
        "f-climbs": "touch ../stray.txt",
        "g-caches": "mkdir -p a/__pycache__ empty && touch a/__pycache__/a.pyc",
        "h-removes": "rm data.txt",
    }
    for name, command in commands.items():
        repo.write_baseline(name, "1\n" * (name == "b-reads"), command, writes=["!big/r.txt"])
    repo.commit(files={".gitignore": "plots/\nbig/\n", "data.txt": "1\n"})
    for name in ("plots/old.png", *(f"big/{number}.txt" for number in range(201))):
        repo.write(name, "mine\n")
    before = own_files(repo)
    result = verify(repo, "--all", "--jobs", "1", code=1)
    harmless = ("b-reads", "g-caches")
    assert by_baseline(result) == {n: "undeclared-write" for n in commands if n not in harmless}
    assert "--writes '!data.txt'" in result.findings()[0]["hint"]
    assert own_files(repo) == before


def test_freeze_refuses_a_write_that_leaves_the_copy(repo, tmp_path):
    for number in range(201):
        repo.write(f"big/{number}.txt", "mine\n")
    repo.commit(files={".gitignore": "big/\n", "make.sh": "echo 1 > big/step\n"})
    freeze = ("freeze", "w", "--once", "--writes", "r.txt", "--cmd")
    command = "sh make.sh; cp big/step r.txt"
    assert "--writes '!big/step'" in repo.cli(*freeze, command, code=2).stderr
    outside = f"echo 1 > {tmp_path}/step; cp {tmp_path}/step r.txt"
    assert "beneath the folder" in repo.refuses(*freeze, outside)
    repo.cli(*freeze, command, "--writes", "!big/step")
    repo.write_baseline("plain", "1\n", "echo 1 | tee big/own")
    both = ("amend", "plain", "w", "--once", "--timeout", "9", "--reason", "slow")
    repo.cli(*both)
    assert "big/step" in repo.cli("amend", *both[2:], "--drop-writes", "!big/step", code=2).stderr
    repo.write("make.sh", "echo 1 | tee big/other > big/step\n")
    assert "changed big/other," in repo.cli(*both, "--stderr", code=2).stderr
    repo.write("make.sh", "")
    assert "not written" in repo.cli("check", code=1).stderr


def test_uv_is_kept_from_installing_a_copy_into_the_users_environment(repo):
    repo.commit(files={".gitignore": ".venv/\n"})
    repo.write("pkg/.venv/pyvenv.cfg", "")
    command = 'echo "${UV_PROJECT_ENVIRONMENT:-.venv}" | tee r.txt # uv run'
    for flag, environment in (("", b".venv-golden-hooks\n"), (" --no-sync", b".venv\n")):
        repo.cli("freeze", f"w{len(flag)}", "--once", "--writes", "r.txt", "--cmd", command + flag)
        assert output_of(repo, f"w{len(flag)}") == environment


def test_what_cannot_be_pinned_is_refused(repo):
    repo.commit(files={"a.txt": "1\n"})
    for command, glob, cause in (
        ("echo 1", "out/", "wrote no file"),
        ("echo 1", "../x", "beneath"),
        ("mkdir o; cd o; seq 1001 | xargs touch", "o", "1,001 files"),
        ("truncate -s 257M big", "big", "256 MiB"),
        ("echo $$ > pid", "pid", "pid differed"),
    ):
        assert cause in repo.cli("freeze", "x", "--cmd", command, "--writes", glob, code=2).stderr
    assert not (repo / ".golden").exists()


def test_a_kept_copy_follows_the_project_and_a_kill_loses_nothing(repo, tmp_path):
    (temp := tmp_path / "temp").mkdir()
    env = {"TMPDIR": str(temp)}
    command = f"cat src/0 src/new* > r.txt; test ! -e hang || {{ touch {temp}/hung; sleep 2; }}"
    repo.write_baseline("r", "", command, writes=["r.txt"])
    repo.commit(files={f"src/{name}": "a" for name in (*range(1000), "new1")})
    repo.write("r.txt", "mine")
    repo.cli("check", "--update", env=env)
    assert len(list(temp.glob("*/*/work/repo/src/0"))) == 1
    times = (repo / "src/0").stat()
    repo.write("src/0", "b")
    os.utime(repo / "src/0", ns=(times.st_atime_ns, times.st_mtime_ns))
    repo.remove("src/new1")
    repo.write("src/new2", "c")
    assert "+bc" in repo.cli("check", env=env, code=1).stderr
    repo.write("hang", "")
    with subprocess.Popen((*GOLDEN_HOOKS, "check"), cwd=repo.path, env=os.environ | env) as child:
        while child.poll() is None and not (temp / "hung").exists():
            time.sleep(0.02)
        child.send_signal(signal.SIGKILL)
    assert (temp / "hung").exists() and repo.read("r.txt") == "mine"


def test_a_kept_copy_follows_a_folder_that_was_swapped_for_its_like(folder, tmp_path):
    for name in ("used", "spare"):
        os.utime(folder.write(f"project/{name}/value", name[0]), (1, 1))
    time.sleep(0.02)

    def copied():
        copy = Copy(str(tmp_path / "holder"), Original(str(folder / "project"), ()))
        copy.refresh()
        return Path(copy.root, "used/value")

    kept = copied().stat().st_ctime_ns
    assert copied().stat().st_ctime_ns == kept
    (folder / "project/used").rename(folder / "project/old")
    (folder / "project/spare").rename(folder / "project/used")
    assert copied().read_text() == "s"


def test_links_lead_into_the_copy_or_to_the_same_place_outside(repo):
    repo.write("data/mine", "mine\n")
    (repo.path.parent / "shared").write_text("shared\n")
    (repo / "absolute").symlink_to(repo / "data")
    (repo / "outside").symlink_to("../shared")
    freeze = ("freeze", "w", "--once", "--cmd", "cat outside > absolute/mine", "--writes")
    assert "changed data/mine" in repo.refuses(*freeze, "other")
    repo.cli(*freeze, "data/mine")
    assert repo.read(".golden/w/files/data/mine") == "shared\n"
    assert repo.read("data/mine") == "mine\n"


def test_freeze_says_what_the_copy_lacks_and_not_that_git_ignores_the_baseline(repo):
    repo.commit(files={"in.txt": "1\n", ".gitignore": "o.txt\n"})
    freeze = ("freeze", "w", "--once", "--writes", "o.txt", "--cmd")
    assert "matches in.txt" in repo.refuses(*freeze, "cat in.txt > o.txt", "--writes", "*.txt")
    assert "has no .git" in repo.refuses(*freeze, "git log > o.txt")
    assert "relative paths" in repo.cli(*freeze, f"echo 1 > {repo / 'o.txt'}", code=2).stderr
    assert repo.cli(*freeze, "cat in.txt > o.txt").stderr == ""


def test_a_project_without_git_and_a_nested_home(folder):
    folder.write(".golden/.keep", "")
    folder.write("pkg/.golden/.keep", "")
    folder.write("pkg/a.json", '{"a": 1.0}')
    flags = ("--writes", "r.json", "--compare", "json", "--atol", "0.1", "--once")
    folder.cli("freeze", "r", "--cmd", "cp a.json r.json; echo log", *flags, cwd="pkg")
    folder.write("pkg/a.json", '{ "a": 1.01 }')
    assert folder.cli("check").stdout == "MATCH pkg/.golden/r\n"


def test_members_that_share_a_scratch_file_are_stored_as_serial(repo):
    repo.commit(files={"in/a": "a\n", "in/b": "b\n", ".gitignore": "out.txt\n"})
    command = "cp {input} out.txt && sleep 0.2 && cat out.txt"
    result = repo.cli("freeze", "s", "--each", "in/*", "--cmd", command, "--jobs", "2", "--once")
    assert "writes to out.txt" in result.stderr and meta_of(repo, "s--a")["serial"]
    assert (output_of(repo, "s--a"), output_of(repo, "s--b")) == (b"a\n", b"b\n")


def test_an_update_stores_no_result_of_another_command_s_scratch_file(repo):
    for name in "ab":
        repo.write_baseline(name, "old\n", f"echo {name} > t; sleep 0.2; cat t; rm -f t")
    repo.commit()
    repo.cli("check", "--update", "--jobs", "2")
    assert (output_of(repo, "a"), output_of(repo, "b")) == (b"a\n", b"b\n")


def test_an_invariant_reads_the_files_just_written(repo):
    repo.commit(files={".gitignore": "r.txt\n", "n": "1\n", "r.txt": "1\n"})
    flags = ("--writes", "r.txt", "--invariant", "grep -q 1 r.txt", "--once")
    repo.cli("freeze", "r", "--cmd", "cp n r.txt", *flags)
    repo.write("n", "2\n")
    assert "VIOLATED" in repo.cli("check", "--update", code=1).stderr


def test_an_ignored_folder_with_a_placeholder_pins_its_outputs(repo):
    repo.commit(files={".gitignore": "results/*\n!.gitkeep\n", "results/.gitkeep": ""})
    assert "only placeholders" in repo.refuses("freeze", "r", "--dir", "results")
    repo.write("results/e.csv", "1.5\n")
    repo.cli("freeze", "r", "--dir", "results")
    repo.commit()
    verify(repo)
    repo.write("results/e.csv", "999\n")
    assert by_baseline(verify(repo, code=1)) == {"r": "baseline-drift"}
    repo.cli("check", code=1)


@pytest.mark.parametrize("flags", [(), ("--input", "gen.sh")])
def test_a_generated_file_must_be_newer_than_the_change(repo, flags):
    repo.commit(files={".gitignore": "total\n", "gen.sh": "echo 119 > total\n", "total": "119\n"})
    repo.cli("freeze", "t", "--file", "total", *flags)
    repo.commit()
    age(repo / "total")
    repo.write("gen.sh", "echo 119 >total\n")
    assert by_baseline(verify(repo, code=1)) == {"t": "source-stale"}
    assert "built before gen.sh changed" in repo.refuses("check")
    repo.run("sh", "gen.sh")
    verify(repo)
    repo.cli("amend", "t", "--cmd", "sh gen.sh", "--writes", "total", "--reason", "build it")
    assert repo.read(".golden/t/files/total") == "119\n"
