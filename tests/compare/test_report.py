"""A comparison shows all that `--accept` would accept, and claims no more than it knows."""

import re

from tests.compare.project import USUAL


def shown(project, *flags):
    return project.cli("compare", *USUAL, *flags, code=1).stdout


def test_files_stdout_and_stderr_are_all_shown_before_accepting_is_offered(project):
    action = "echo out {0}; echo err {0} >&2; echo file {0} > made.txt; exit {1}"
    project.behaviours(b=(action.format(119, 0), action.format(12077, 3)))
    for name in ("text", "markdown", "html"):
        report = re.sub("</?(ins|del)>", "", shown(project, "--format", name))
        before = report[: report.index("--accept")]
        assert all(f"{part} {n}" in before for part in ("out", "err", "file") for n in (119, 12077))
        assert "0 became 3" in before


def test_a_long_or_binary_part_hides_no_other(project):
    action = "printf '\\0{0}'; seq -f 'err{0}-%g' 90 >&2; seq -f 'file{0}-%g' 99 > made.txt"
    project.behaviours(b=(action.format("a"), action.format("b")))
    report = shown(project)
    assert all(words in report for words in ("+binary, 4 bytes", "+errb-1", "+fileb-1"))


def test_a_credential_in_compressed_output_is_redacted(project):
    token = "ghp_" + "aB3dE6gH9jK2" * 3
    action = "echo {} | gzip -n"
    project.versions(action.format("total 119"), action.format(f"total 12077 {token}"))
    report = shown(project)
    assert "total 12077" in report and token not in report


def test_the_page_names_its_columns_and_does_not_speak_of_code(project):
    project.behaviours(b=("echo total 119", "echo total 12077"))
    page = shown(project, "--format", "html")
    assert re.search(r">− reference</td>.*>\+ candidate</td>", page)  # noqa: RUF001
    assert "code does not explain" not in page and "Before and after" not in page
