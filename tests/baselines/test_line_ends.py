from tests.baselines.helpers import meta_of, output_of, verify


def test_an_older_baseline_checked_out_with_crlf_passes(repo, tmp_path):
    repo.write_baseline("cmd", "a\nb\n", r"printf 'a\nb\n'")
    repo.write_baseline("file", "a\nb\n", file="data")
    repo.commit(files={"data": "a\nb\n"})
    clone = repo.clone(tmp_path / "clone", "--config", "core.autocrlf=true")
    assert output_of(clone, "cmd") == (clone / "data").read_bytes() == b"a\r\nb\r\n"
    verify(clone, "--all")
    assert clone.cli("check", "--update").stdout == "UP-TO-DATE cmd\nUP-TO-DATE file\n"

    clone.write("data", "a\r\nc\r\n")
    assert "-a" not in clone.cli("check", "file", code=1).stderr
    clone.cli("check", "--update")
    assert output_of(clone, "file") == b"a\nc\n"


def test_a_new_folder_keeps_its_bytes_whatever_git_would_convert(repo):
    repo.git("config", "core.autocrlf", "true")
    repo.write("data", "a\r\n")
    repo.cli("freeze", "cmd", "--cmd", r"printf 'a\r\n'")
    assert "git records data with LF" in repo.cli("freeze", "file", "--file", "data").stderr
    repo.commit()
    assert repo.run("git", "show", "HEAD:.golden/cmd/output.txt").stdout == "a\r\n"
    verify(repo, "--all")


def test_changed_line_ends_fail_and_are_named(repo):
    repo.write_baseline("cmd", "a\n", "cat data")
    repo.write_baseline("file", "a\n", file="data")
    repo.write_baseline("lenient", "a\n", file="data", normalizeEol=True)
    repo.write("data", "a\r\n")
    findings = verify(repo, code=1).findings()
    assert [finding["baseline"] for finding in findings] == ["cmd", "file"]
    assert all("only line ends differ (LF became CRLF)" in f["message"] for f in findings)
    assert repo.cli("check", code=1).stderr.count("MISMATCH") == 2


def test_git_or_a_fixer_that_altered_a_baseline_is_named(repo):
    repo.git("config", "core.autocrlf", "input")
    repo.write_baseline("converted", "a\r\n", r"printf 'a\r\n'")
    repo.write_baseline("ended", "a", "printf a")
    repo.write_baseline("trimmed", "a \nb\n", r"printf 'a \nb\n'")
    repo.write(".golden/ended/output.txt", "a\n")
    repo.write(".golden/trimmed/output.txt", "a\nb\n")
    converted, ended, trimmed = verify(repo, code=1).findings("baseline-damaged")
    assert "git's line-end conversion" in converted["message"] and "-text" in converted["hint"]
    assert "final newline was added" in ended["message"]
    assert "whitespace fixer" in trimmed["message"] and "exclude" in trimmed["hint"]
    assert (trimmed["line"], trimmed["diff"].count("·")) == (1, 1)
    assert "whitespace fixer" in repo.refuses("check", "trimmed")

    old = meta_of(repo, "trimmed")
    repo.cli("check", "--update", "--force")
    assert (output_of(repo, "trimmed"), meta_of(repo, "trimmed")) == (b"a \nb\n", old)
