"""The expectations of a generated repository, read and written with no code of the product.

A rename keeps the part of a name before its `-`. That part is the expectation's *family*, so its
ancestry can be read from any commit, whatever git did on the way.
"""

import re
from collections import defaultdict
from typing import NamedTuple

HEADER = "// Jest Snapshot v1, https://jestjs.io/docs/snapshot-testing\n"
_ENTRY = re.compile(r"^exports\[`([^`]+) (\d+)`\] = `([^`]*)`;$", re.MULTILINE)


class Name(NamedTuple):
    path: str
    test: str = ""
    """Empty for a plain golden file."""
    number: int = 0

    @property
    def family(self):
        if "." in self.test:  # It has moved here from the file that it names.
            return stem(self.test)
        return f"{stem(self.path)}.{stem(self.test)}" if self.test else stem(self.path)

    def __str__(self):
        return f"{self.path}[{self.test} {self.number}]" if self.test else self.path


def stem(name):
    return name.rpartition("/")[2].removesuffix(".golden").split(".test.js")[0].partition("-")[0]


def plain_path(name):
    return f"golden/{name}.golden"


def jest_path(name):
    return f"__snapshots__/{name}.test.js.snap"


def is_guarded(path):
    return path.endswith((".golden", ".snap"))


def parse(files):
    """The values by name, of files given as text by path."""
    values = {}
    for path, text in files.items():
        if path.endswith(".golden"):
            values[Name(path)] = text
        elif path.endswith(".snap"):
            for test, number, value in _ENTRY.findall(text):
                value = value[1:] if value.startswith("\n") else f"{value}\n"
                values[Name(path, test, int(number))] = value
    return values


def render(values):
    """The files that hold these values, and the test sources that would write them."""
    files = {}
    tests = defaultdict(list)
    for name, value in sorted(values.items()):
        if name.test:
            literal = f"\n{value}" if value.count("\n") > 1 else value[:-1]
            entry = f"\nexports[`{name.test} {name.number}`] = `{literal}`;\n"
            files[name.path] = files.get(name.path, HEADER) + entry
            tests[name.path, name.test].append(
                f"  expect(step({name.number})).toMatchSnapshot();\n"
            )
        else:
            files[name.path] = value
    for (path, test), assertions in tests.items():
        source = path.removeprefix("__snapshots__/").removesuffix(".snap")
        block = f'test("{test}", () => {{\n{"".join(assertions)}}});\n'
        files[source] = files.get(source, "") + block
    return files


def members(values, family):
    return {name: value for name, value in values.items() if name.family == family}


def siblings(values, name):
    """The names of the same test in the same file, in order."""
    return sorted(other for other in values if other[:2] == name[:2])


def starting_values(random):
    """Files of which some are alike, some equal, and some full of repeated lines."""

    def rows(label, count):
        return "".join(f"{label} row {number}\n" for number in range(count))

    plain = {
        "p1": rows("p1", 16),
        "p2": f"p2\n{rows('shared', 12)}",
        "p3": f"p3\n{rows('shared', 12)}",
        "p4": "".join(f"item {number}\n  ok: true\nend\n" for number in range(5)),
        "p5": "total 119\n",
    }
    if random.random() < 0.4:
        plain |= dict.fromkeys(("p6", "p7"), random.choice(("", "ok\n", rows("equal", 8))))
    values = {Name(plain_path(name)): text for name, text in plain.items()}
    for file in ("s1", "s2"):
        tests = {
            "t1": [rows(file, 10)],
            "t2": [f"{file}\n{rows('markup', 7)}"],
            "t3": [f"{file} first\n", f"{file} second\n", rows(f"{file} third", 4)],
            "t4": [random.choice(("true\n", "false\n")) for _ in range(random.randint(1, 2))],
            "t5": [f"{file} total\n"],
        }
        for test, texts in tests.items():
            for number, text in enumerate(texts, 1):
                values[Name(jest_path(file), test, number)] = text
    return values
