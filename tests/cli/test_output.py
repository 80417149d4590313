import argparse
import json
import os
import sys

import pytest

from golden_hooks.cli.console import show
from golden_hooks.cli.output import deliver
from golden_hooks.diff.delta import Delta
from golden_hooks.diff.excerpt import rows
from golden_hooks.findings import Report
from golden_hooks.report.formats.text_entries import diff_lines
from golden_hooks.report.verdict import Verdict
from tests.report.support import baseline


@pytest.fixture
def rewritten(repo):
    repo.commit(
        files=baseline("report", "a\nb\n") | {".gitattributes": "* linguist-generated -diff"}
    )
    for name, content in baseline("report", "a\nc\n").items():
        repo.write(name, content)
    return repo


def test_a_rewritten_baseline_is_one_finding(rewritten):
    result = rewritten.verify(code=1)
    assert list(result.json) == ["version", "ok", "checked", "findings", "entries", "notes"]
    (output,) = [f for f in result.findings() if f["path"] == ".golden/report/output.txt"]
    assert (output["line"], output["end_line"], output["diff"]) == (2, 2, "2   -b\n  2 +c")
    assert len(result.errors) == 1
    text = rewritten.cli("verify", code=1).stdout
    assert "meta.json" not in text and "\x1b" not in text
    assert text.count("golden-hooks approve ") == 1


def test_a_file_marked_as_generated_is_still_in_the_summary(rewritten):
    env = {"PYTHONIOENCODING": "ascii"}
    assert "+   2 │ c" in rewritten.cli("verify", "--format=markdown", code=1, env=env).stdout


def test_output_goes_to_the_file_and_a_failed_run_leaves_no_old_report(rewritten, tmp_path):
    file = tmp_path / "new" / "report.json"
    assert "  2 +c" in rewritten.verify("--output", file, code=1).stdout
    assert len(json.loads(file.read_text())["findings"]) == 1
    failed = rewritten.verify("--output", file, "--base", "nope", code=2)
    assert "nope" in json.loads(file.read_text())["error"] and failed.stdout == ""
    unwritable = rewritten.verify("--output", file / "below", code=2)
    assert "cannot write" in unwritable.stderr and "  2 +c" in unwritable.stdout


def test_output_replaces_a_link_and_writes_into_a_pipe(folder):
    def save(name):
        deliver(argparse.Namespace(format="json", output=str(folder / name)), Report)

    (folder / "link").symlink_to(folder.write("precious", "kept"))
    save("link")
    assert folder.read("precious") == "kept" and json.loads(folder.read("link"))["ok"]
    os.mkfifo(folder / "pipe")
    with open(os.open(folder / "pipe", os.O_RDONLY | os.O_NONBLOCK)) as reader:
        save("pipe")
        assert json.load(reader)["ok"]


def test_an_update_shows_the_changed_line_and_no_date_or_line_number_churn(repo):
    repo.commit(files=baseline("report", "a\nb\n"))
    repo.write("report.txt", "top\na\nb\n")
    repo.cli("check", "--update")
    diffs = {f["path"].rpartition("/")[2]: f["diff"] for f in repo.verify(code=1).findings()}
    assert diffs == {"output.txt": "  1 +top"}
    assert repo.git("diff", "--numstat", ".golden/report/meta.json").startswith("1\t1\t")


def test_a_checksum_that_changes_alone_is_damage(repo):
    repo.commit(files=baseline("report", "a\nb\n"))
    meta = ".golden/report/meta.json"
    repo.write(meta, baseline("report", "other\n")[meta])
    assert [rule for rule, _ in repo.verify(code=1).errors] == ["baseline-damaged"]


def test_new_output_of_the_same_oracle_is_called_out(repo):
    repo.commit(files=baseline("a", "1\n", oracle={"source": "ref"}))
    for name, content in baseline("a", "2\n", oracle={"source": "ref"}).items():
        repo.write(name, content)
    assert "the output of the oracle (ref) was replaced" in repo.cli("verify", code=1).stdout


def test_json_is_one_object_even_without_a_verdict(folder):
    result = folder.cli("verify", "--format=json", code=2)
    assert (result.json["ok"], result.json["findings"]) == (False, [])
    assert result.stderr == f"golden-hooks: error: {result.json['error']}\n"


def test_a_clean_report_loads_no_colour_or_diff_code(repo):
    repo.commit(files={".golden/config.toml": "[guard]\n"})
    command = (sys.executable, "-X", "importtime", "-m", "golden_hooks", "verify", "--staged")
    result = repo.run(*command, env={"FORCE_COLOR": "1"})
    assert result.stdout == "ok\n"
    assert " rich" not in result.stderr and "golden_hooks.diff.excerpt" not in result.stderr


def test_a_command_can_add_keys_a_headline_and_an_exit_code(capsys):
    verdict = Verdict(Report(checked={"cases": 1}), 2, "inconclusive", {"verdict": "?", "ok": True})
    assert deliver(argparse.Namespace(format="json", output=None), lambda: verdict) == 2
    body = json.loads(capsys.readouterr().out)
    assert (body["ok"], body["verdict"]) == (False, "?")
    deliver(argparse.Namespace(format="text", output=None), lambda: verdict)
    assert capsys.readouterr().out == "inconclusive: 1 case\n"


@pytest.mark.parametrize(("no_colour", "coloured"), [("", True), ("1", False)])
def test_a_terminal_gets_colour_unless_it_declines(capsys, monkeypatch, no_colour, coloured):
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.setenv("NO_COLOR", no_colour)
    show(diff_lines(rows(Delta(b"a 1\n", b"a 2\n"))))
    assert ("\x1b[7;32m2" in capsys.readouterr().out) is coloured


@pytest.mark.skipif(os.name == "nt", reason="needs /dev/stdout")
def test_output_to_stdout_is_the_report_alone(rewritten):
    assert rewritten.verify("--output", "/dev/stdout", code=1).json["ok"] is False


@pytest.mark.parametrize("name", ["json", "markdown", "sarif", "junit", "gitlab", "html"])
def test_a_report_file_holds_no_secret_that_a_command_printed(repo, name):
    repo.write_baseline("report", "signed out\n", 'echo "signed in with $API_TOKEN"')
    repo.commit()
    secret = {"API_TOKEN": "zk3Fq81LmPw0vXy7"}
    written = repo.cli("verify", "--all", "--format", name, env=secret, code=1).stdout
    assert "baseline-drift" in written and secret["API_TOKEN"] not in written
