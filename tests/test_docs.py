"""The manual's commands are run, and its links and rule ids checked.

All `console` blocks of a page run in one shell, in one new repository. The lines after a command
must appear in its output, in order; `...` stands for any text. A command exits with 0 unless its
first line ends in `# exit N`.
"""

import re

import pytest

from golden_hooks.compare.controls import CONTROL, UNREACHED
from golden_hooks.compare.differences import MISMATCH, NONDETERMINISM
from golden_hooks.compare.trial import ENVIRONMENT, UNOBSERVED, VERSION_SPECIFIC
from golden_hooks.rules import RULES
from tests.support import COLD, PROJECT

PAGES = [PROJECT / "README.md", *sorted((PROJECT / "docs").glob("*.md"))]
RULES_PAGE = PROJECT / "docs/rules.md"
FIRST_PAGES = ("README.md", "getting-started.md")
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
    env = COLD if page.name in FIRST_PAGES else {}
    printed = repo.run("bash", tmp_path / "page.sh", env=env).stdout
    parts = re.split(rf"{SEPARATOR} (\d+)\n", printed)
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
    output = folder.run("bash", PROJECT / "examples/demo.sh", env=COLD).output
    assert re.search("unmarked-update.*APPROVED.*shipping.*reason: The label", output, re.S)
    assert "4.90" in folder.read("demo.html")


def test_the_manual_lists_the_rules_of_the_table_with_their_severities():
    documented = {}
    for ids, severities in re.findall(r"^\| (`.*?) \| (.*?) \|", RULES_PAGE.read_text(), re.M):
        for rule in re.findall("`(.*?)`", ids):
            documented.setdefault(rule, []).extend(re.findall("error|warning|notice", severities))
    assert documented == {
        rule.id: [rule.severity, *filter(None, [rule.sometimes])] for rule in RULES.values()
    }


def test_the_table_has_the_rules_that_the_source_emits_and_no_others():
    files = [file for file in (PROJECT / "golden_hooks").rglob("*.py") if file.name != "rules.py"]
    source = "".join(file.read_text() for file in files)
    callers = r"(?:Finding|Finding\.of|\.under|Fault|_finding|__init__)\(|rule=|RULE = "
    emitted = set(re.findall(rf'(?:{callers})\s*"([a-z]+(?:-[a-z]+)+)"', source))
    classes = (MISMATCH, NONDETERMINISM, ENVIRONMENT, UNOBSERVED, VERSION_SPECIFIC)
    emitted |= {CONTROL, UNREACHED, *(f"compare-{kind}" for kind in classes)}
    assert emitted - set(RULES) == set()
    assert [rule for rule in RULES if rule not in emitted and f'"{rule}"' not in source] == []
