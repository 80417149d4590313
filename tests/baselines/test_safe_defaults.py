"""Situations in which a baseline used to pin the wrong thing, or to fail for a hidden cause."""

import os
import sys
import venv

import pytest

from tests.baselines.helpers import PYTHON, meta_of, output_of, verify

TOKEN = "ghp_" + "aB3dE5gH7jK9mN1pQ2sT4vW6yZ8bC0eF1hJ3"


def test_a_credential_is_stored_only_on_request_and_asked_about_once(repo):
    repo.commit(files={"config": f"token = {TOKEN}\n", "reference/config": f"{TOKEN[:-1]}x\n"})
    freeze = ("freeze", "config", "--cmd", "cat config")
    refusal = repo.refuses(*freeze)
    assert "line 1 of output.txt would hold a GitHub token" in refusal and TOKEN not in refusal
    unshaped = {"DEPLOY_PASSWORD": "hunter2-Xk93lq"}
    assert "environment" in repo.refuses(
        "freeze", "x", "--cmd", "echo $DEPLOY_PASSWORD", env=unshaped
    )
    repo.cli(*freeze, "--allow-secret")
    repo.write("config", f"# example\ntoken = {TOKEN}\n")
    repo.cli("check", "--update")
    repo.write("config", f"token = {TOKEN[:-1]}x\n")
    assert "--allow-secret" in repo.refuses("check", "--update", "--force")
    assert "--allow-secret" in repo.refuses("oracle", "reference", "--source", "them")


def test_a_tolerance_must_apply_and_must_not_swallow_a_value(repo):
    repo.commit(files={"t.csv": "G,radius\n6.674e-11,6371.0\n", "a.bin": b"\0\1", "n": "1.0 6e-17"})
    freeze = ("freeze", "t", "--file", "t.csv", "--atol", "0.1")
    assert "6.674e-11 on line 2 would even pass as 0" in repo.refuses(*freeze)
    assert "'g' applies to no number" in repo.refuses(*freeze, "--allow-zero", "--rtol", "g=1e-3")
    assert "binary" in repo.refuses("freeze", "a", "--file", "a.bin", "--atol", "1")
    assert "pass as 0" in repo.cli("freeze", "n", "--file", "n", "--atol", "1e-5").stderr
    repo.cli(*freeze, "--rtol", "G=1e-3")
    assert meta_of(repo, "t")["tolerances"] == {"G": {"atol": 0, "rtol": 0.001}}
    repo.commit(files={"t.csv": "G,radius\n6.675e-11,6371.05\n"})
    repo.cli("check")
    shown = repo.cli("amend", "t", "--drop-tolerance", "G", "--dry-run").stdout
    assert "tolerance G (atol 0.0, rtol 0.001) was removed" in shown and "pass as 0" in shown
    repo.write("t.csv", "G,radius\n0.0,6371.0\n")
    repo.cli("check", "t*", code=1)
    repo.git("checkout", "t.csv")
    repo.write(".golden/t/meta.json", repo.read(".golden/t/meta.json").replace("0.001", "0.5"))
    assert repo.verify(code=1).errors == [("unmarked-update", ".golden/t/meta.json")]


def test_an_oracle_pairs_members_by_their_inputs(repo):
    inputs = ("in/arm.csv", "in/left/leg.csv", "in/right/leg.csv")
    repo.commit(files=dict.fromkeys(inputs, "1\n") | {"ref/arm.json": "2\n", "ref/leg.json": "3\n"})
    repo.cli("freeze", "s", "--each", "*.csv", "--cmd", "cat {input}", "--once")
    assert "fits several baselines" in repo.refuses("oracle", "ref", "--source", "them")
    repo.remove("ref/leg.json")
    repo.write("ref/left/leg.json", "3\n")
    repo.cli("oracle", "ref", "--source", "them")
    outputs = [output_of(repo, f"s--in-{name}") for name in ("arm", "left-leg", "right-leg")]
    assert outputs == [b"2\n", b"3\n", b"1\n"]


@pytest.mark.parametrize("kind", ["worktree", "clone"])
def test_an_editable_install_of_another_checkout_does_not_run(repo, tmp_path, kind):
    venv.create(tmp_path / "venv", symlinks=True)
    (site,) = (tmp_path / "venv").glob("lib/*/site-packages")
    (site / "tool.pth").write_text(f"{repo / 'src'}\n")
    env = {"PATH": f"{tmp_path / 'venv/bin'}{os.pathsep}{os.environ['PATH']}"}
    repo.write_baseline("total", "119\n", "python -B -m tool")
    repo.commit(files={"src/tool/__main__.py": "print(119)\n"})
    repo.git(*(("worktree", "add") if kind == "worktree" else ("clone", ".")), tmp_path / "second")
    second = type(repo)(tmp_path / "second")
    second.commit(files={"src/tool/__main__.py": "print('broken')\n"})
    assert "broken" in second.cli("check", env=env, code=1).stderr
    assert "broken" in verify(second, "--all", env=env, code=1).stdout


def test_an_inactive_virtual_environment_is_one_error(repo):
    repo.write(".venv/pyvenv.cfg", "")
    (repo / ".venv/bin").mkdir()
    (repo / ".venv/bin/own-tool").symlink_to(sys.executable)
    for name in "abc":
        repo.write_baseline(name, "\n", f"own-tool {name}")
    repo.commit(files={".gitignore": ".venv\n"})
    for command in (("check",), ("verify", "--all")):
        assert "`own-tool` from the virtual environment .venv" in repo.refuses(*command)


def test_a_program_s_indentation_is_not_put_down_to_an_editor(repo):
    repo.write_baseline("a", "  x\n", "echo '    x'")
    assert "editor" not in verify(repo, code=1).findings()[0]["hint"]
    assert "git rm -r .golden/NAME" in repo.refuses("remove", "a")


def test_rounding_noise_and_a_column_of_residuals_may_pass_as_zero_but_no_constant(folder):
    def freeze(text, *flags, code=0):
        folder.write("n", text)
        return folder.cli("freeze", "n", "--file", "n", "--force", *flags, code=code).stderr

    freeze("1.0 2e-14", "--atol", "1e-9")
    freeze("x,error\n0.5,3e-10\n", "--atol", "error=1e-8")
    assert "3e-10 on line 2" in freeze("x\n3e-10\n0.5\n", "--atol", "x=1e-8", code=2)
    assert "1.6e-19" in freeze("charge 1.6e-19", "--atol", "1e-9", code=2)
    assert "0.01 for 1%" in freeze("2.5", "--rtol", "1", code=2)


def test_python_sees_an_edit_of_equal_length_in_the_same_second(repo):
    repo.write_baseline("v", "19\n", f"{PYTHON} -E -S -c 'import vat'")
    os.utime(repo.write("vat.py", "print(19)"), (100.1, 100.1))
    repo.cli("check")
    (cached,) = repo.path.glob("__pycache__/vat.*")
    os.utime(cached, (100.2, 100.2))
    os.utime(repo.write("vat.py", "print(21)"), (100.3, 100.3))
    assert "+21" in repo.cli("check", code=1).stderr


def test_a_generated_source_is_stale_after_a_committed_change_too(repo):
    repo.commit(files={".gitignore": "built\n", "build.sh": "1", "README": "1"})
    repo.write("built", "1\n")
    repo.cli("freeze", "b", "--file", "built", "--input", "build.sh")
    repo.commit(files={"README": "2"})
    repo.cli("check")
    repo.commit(files={"build.sh": "2"})
    assert "built before build.sh changed" in repo.cli("check", code=2).stderr
    assert verify(repo, "--all", code=1).findings()[0]["rule"] == "source-stale"


def test_a_file_of_arguments_that_no_member_has_is_refused(folder):
    folder.write("in/a.txt", "a")
    flags = ("--each", "in/*.txt", "--cmd", "cat {args} {input}", "--args", "{stem}.arsg")
    assert "in/a.arsg" in folder.refuses("freeze", "f", *flags)
