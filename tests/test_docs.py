"""The manual's commands are run, and its links and rule ids checked.

All `console` blocks of a page run in one shell, in one new repository. The lines after a command
must appear in its output, in order; `...` stands for any text. A command exits with 0 unless its
first line ends in `# exit N`.
"""

import re

import pytest

from tests.support import PROJECT

PAGES = [PROJECT / "README.md", *sorted((PROJECT / "docs").glob("*.md"))]
SEPARATOR = "@@ exit code"


def examples(page):
    """Each command of a page with the lines that it should print."""
    found = []
    for block in re.findall(r"^```console\n(.*?)^```$", page.read_text(), re.M | re.S):
        lines = iter(block.splitlines())
        for line in lines:
            if not line.startswith("$ "):
                found[-1][1].append(line)
                continue
            command = [line[2:]]
            while command[-1].endswith("\\"):
                command.append(next(lines))
            if document := re.search(r"<<-?\s*['\"]?(\w+)", "\n".join(command)):
                command += [*iter(lines.__next__, document[1]), document[1]]
            found.append(("\n".join(command), []))
    return found


@pytest.mark.parametrize("page", list(filter(examples, PAGES)), ids=lambda page: page.name)
def test_commands_do_what_the_page_says(repo, page, tmp_path):
    steps = examples(page)
    script = "".join(f'{command}\necho "{SEPARATOR} $?"\n' for command, _ in steps)
    (tmp_path / "page.sh").write_text(f"exec 2>&1\n{script}")
    parts = re.split(rf"{SEPARATOR} (\d+)\n", repo.run("bash", tmp_path / "page.sh").stdout)
    for (command, expected), output, code in zip(steps, parts[:-1:2], parts[1::2], strict=True):
        wanted = re.search(r"# exit (\d+)$", command.partition("\n")[0])
        assert code == (wanted[1] if wanted else "0"), f"{command}\n{output}"
        position = 0
        for piece in (piece.strip() for line in expected for piece in line.split("...")):
            position = output.find(piece, position)
            assert position >= 0, f"{command}\nlacks: {piece}\n{output}"
            position += len(piece)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    prose = re.sub(r"^```.*?^```$|`[^`\n]*`", "", page.read_text(), flags=re.M | re.S)
    for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
        file = page.parent / target if target else page
        assert file.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", file.read_text(), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings]


def test_the_demo_runs(folder):
    output = folder.run("bash", PROJECT / "examples/demo.sh").output
    assert re.search("FROZEN.*baseline-drift.*unmarked-update.*APPROVED.*reason: VAT", output, re.S)


def test_every_rule_in_the_source_is_documented():
    source = "".join(file.read_text() for file in (PROJECT / "golden_hooks").rglob("*.py"))
    emitted = r'(?:Finding\(|Fault\(|_finding\(|rule=|RULE = |__init__\()\s*"([a-z]+(?:-[a-z]+)+)"'
    rules = set(re.findall(emitted, source))
    assert {"unmarked-update", "baseline-damaged", "ledger-rewritten"} <= rules
    manual = "".join((PROJECT / "docs" / name).read_text() for name in ("rules.md", "compare.md"))
    assert [rule for rule in sorted(rules) if f"`{rule}`" not in manual] == []
