"""A free rename is shown with its old name, its new name and its value."""

import re

from tests.guard.project import GUARD, JEST, SNAP, inline, jest, started

PARSE = "export function parse(s: string): Doc;"


def api_report(name, *symbols):
    body = "".join(f"// @public\n{symbol}\n\n" for symbol in symbols)
    return f'## API Report File for "{name}"\n\n```ts\n\n{body}```\n'


def notice_of(project):
    (notice,) = project.verify("--base", "main").findings()
    return notice


def lines_of(project):
    """The notice's message and the lines under it, as a terminal shows them."""
    (notice,) = project.judge(base="main").findings
    assert (notice.rule, notice.severity) == ("renamed-snapshot", "notice")
    text = project.cli("verify", "--base", "main").stdout
    return [notice.message, *re.findall(r"(?m)^  (?:moved|and): (.*)", text)]


def test_whole_files_that_may_have_been_swapped(tmp_path):
    project = started(tmp_path, {"case1.golden": "allowed\n", "case2.golden": "denied\n"})
    project.git("mv", "case1.golden", "guest.golden")
    project.git("mv", "case2.golden", "admin.golden")
    project.commit()
    assert set(lines_of(project)[1:]) == {
        "case1.golden became guest.golden: allowed",
        "case2.golden became admin.golden: denied",
    }


def test_a_symbol_that_moves_to_another_api_report(tmp_path):
    a, b = "export const A = 1;", "export const B = 1;"
    before = {"a.api.md": api_report("a", PARSE, a), "b.api.md": api_report("b", b)}
    project = started(tmp_path, before, '[guard]\npaths = ["*.api.md"]\n')
    project.commit(files={"a.api.md": api_report("a", a), "b.api.md": api_report("b", b, PARSE)})
    message = "\n".join(lines_of(project))
    assert message.index("a.api.md") < message.index("became b.api.md") and PARSE in message


def test_a_moved_snapshot_file_shows_an_entry_and_other_source_files_are_not_named(tmp_path):
    files = {SNAP: jest(("bill 1", 119), ("tax 1", 19)), **inline(("size", 4711))}
    files |= {"plain.js": "f();\n", "mentions.js": "// toMatchInlineSnapshot\n"}
    project = started(tmp_path, {f"old/{k}": v for k, v in files.items()}, f"{JEST}inline = true\n")
    project.git("mv", "old", "new")
    project.commit()
    message = "\n".join(lines_of(project))
    assert message.startswith("2 guarded files moved") and "4711" in message
    assert f"became new/{SNAP}: 'bill 1' is 119 (and 1 more snapshot)" in message


def test_a_moved_folder_is_counted_and_the_odd_move_in_it_comes_first(tmp_path):
    files = {f"old/{number}/out.golden": f"value {number}\n" for number in range(1200)}
    project = started(tmp_path, {**files, "old/0/big.golden": "x" * 300_000}, GUARD)
    project.git("mv", "old", "new")
    project.git("mv", "new/777/out.golden", "new/777/denied.golden")
    project.commit()
    notice = notice_of(project)
    message, first, *_, rest = lines_of(project)
    assert message == "1,201 guarded files moved or renamed, which needs no marker"
    assert first == "old/777/out.golden became new/777/denied.golden: value 777"
    assert rest == "1,196 more"
    assert "new/0/big.golden: 300,000 bytes" in notice["diff"]
    assert "1,190 with 'new' in place of 'old'" in notice["hint"] and "git diff" in notice["hint"]


def test_a_shortened_value_shows_no_part_of_a_secret(tmp_path):
    secret = "s3cr3t-value-of-the-job"
    project = started(tmp_path, {"a.golden": f"{'word ' * 10}{secret}\n"})
    project.git("mv", "a.golden", "b.golden")
    project.commit()
    page = project.cli("verify", "--base", "main", "--format", "html", env={"API_TOKEN": secret})
    assert "word word" in page.stdout and secret[:6] not in page.stdout
