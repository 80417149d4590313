"""What guarding inline snapshots adds to `verify --staged`."""

from __future__ import annotations

import subprocess
from collections.abc import Iterator
from itertools import count
from pathlib import Path
from textwrap import indent

from benchmarks.measure import VERIFY, Job, Row, measure

_OUTPUT = "".join(f"    line {number} of the output\n" for number in range(8))
_ROWS = "".join(f"        Row(id={number}, name='row {number}'),\n" for number in range(8))
TESTS = {
    "ts": "it('case NUMBER', async () => {\n  const output = await run(['show', 'NUMBER']);\n"
    f"  expect(output).toMatchInlineSnapshot(`\n    NUMBER\n{_OUTPUT}  `);\n}});\n\n",
    "rs": '#[test]\nfn case_NUMBER() {\n    let output = run(["show", "NUMBER"]);\n'
    f'    assert_snapshot!(output, @"\n    NUMBER\n{_OUTPUT}    ");\n}}\n\n',
    "py": "def test_NUMBER():\n    rows = run(['show', 'NUMBER'])\n"
    f"    assert rows == snapshot([\n        NUMBER,\n{_ROWS}    ])\n\n",
}
IN_A_CLASS = "class.py"


def staged_edits(folder: Path, suffixes: list[str], size: int, *, inline: bool) -> Job:
    """One test file for each suffix, all with a staged edit of their code. No value repeats."""
    (folder / ".golden").mkdir(parents=True)
    settings = f'[guard]\ninline = {str(inline).lower()}\npaths = ["kept.golden"]\n'
    (folder / ".golden/config.toml").write_text(settings)
    (folder / "kept.golden").touch()
    numbers, files = count(), {}
    for at, suffix in enumerate(suffixes):
        head, test = "", TESTS[suffix.rpartition(".")[2]]
        if suffix == IN_A_CLASS:
            head, test = "class TestAll:\n", indent(test.replace("()", "(self)"), "    ")
        tests = range(size // len(test))
        text = "".join(test.replace("NUMBER", f"{next(numbers) + 10**5}") for _ in tests)
        files[folder / f"test_{at}.{suffix}"] = head + text
    git = ("git", "-C", folder, "-c", "user.name=Bench", "-c", "user.email=bench@example.invalid")
    subprocess.run((*git, "init", "--quiet"), check=True)
    for word in ("show", "list"):
        for file, text in files.items():
            file.write_text(text.replace("show", word, 1))
        subprocess.run((*git, "add", "--all"), check=True)
        if word == "show":
            subprocess.run((*git, "commit", "--quiet", "--message", "start"), check=True)
    return Job((*VERIFY, "--staged"), folder)


def inline(scratch: Path) -> Iterator[Row]:
    cases = [(f"one changed `.{it}` test file of 100 kB", [it], 100_000, 100) for it in TESTS]
    cases.append(("the `.py` file with all its tests in one class", [IN_A_CLASS], 100_000, 100))
    for number in (100, 1_000):
        suffixes = (list(TESTS) * number)[:number]
        cases.append(
            (
                f"{number:,} changed test files of 10 kB",
                suffixes,
                10_000,
                3 if number > 100 else None,
            )
        )
    for at, (work, suffixes, size, target) in enumerate(cases):
        is_single = len(suffixes) == 1
        off, on = measure(
            *(
                staged_edits(scratch / f"inline{at}{it}", suffixes, size, inline=it)
                for it in (False, True)
            ),
            rounds=9 if is_single else 3,
        )
        added = on.seconds - off.seconds
        value, unit = (round(added * 1000), " ms") if is_single else (added, " s")
        yield Row(f"{work}: {on}", f"without `inline`: {off}", value, target, unit)


GROUPS = (inline,)
