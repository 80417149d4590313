"""The expectations of a generated repository, read and written with no code of the product.

A rename keeps the part of a name before its `-`. That part is the expectation's *family*, so its
ancestry can be read from any commit, whatever git did on the way.
"""

import functools
import re
from collections import Counter, defaultdict
from typing import NamedTuple

HEADER = "// Jest Snapshot v1, https://jestjs.io/docs/snapshot-testing\n"
FOLDERS = ("golden", "__snapshots__", "inline")
_INLINE = re.compile(r'^test\("([^"]+)"|toMatchInlineSnapshot\(`([^`]*)`\)', re.MULTILINE)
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

    @property
    def is_inline(self):
        return self.path.startswith("inline/")

    def __str__(self):
        return label(self.path, self.test and f"{self.test} {self.number}")


def label(path, entry):
    return f"{path}[{entry}]" if entry else path


@functools.cache
def stem(name):
    return name.rpartition("/")[2].removesuffix(".golden").split(".test.js")[0].partition("-")[0]


def plain_path(name):
    return f"golden/{name}.golden"


def jest_path(name):
    return f"__snapshots__/{name}.test.js.snap"


def inline_path(name):
    return f"inline/{name}.test.js"


def path_like(other, name):
    """The path of a file called `name`, of the same kind as the one that holds `other`."""
    return (inline_path if other.is_inline else jest_path if other.test else plain_path)(name)


def is_guarded(path):
    return path.partition("/")[0] in FOLDERS


def parse(files):
    """The values by name, of files given as text by path."""
    values = {}
    for path, text in files.items():
        if path.endswith(".golden"):
            values[Name(path)] = text
        elif is_guarded(path):
            entries = _ENTRY.findall(text) if path.endswith(".snap") else _inline_entries(text)
            for test, number, literal in entries:
                value = literal[1:] if literal.startswith("\n") else f"{literal}\n"
                values[Name(path, test, int(number))] = value
    return values


def _inline_entries(text):
    test, counts = None, Counter()
    for title, literal in _INLINE.findall(text):
        if title:
            test = title
        else:
            counts[test] += 1
            yield test, counts[test], literal


def render(values):
    """The files that hold these values, and the test sources that would write them."""
    files = {}
    tests = defaultdict(list)
    for name, value in sorted(values.items()):
        literal = f"\n{value}" if value.count("\n") > 1 else value[:-1]
        if not name.test:
            files[name.path] = value
        elif name.is_inline:
            # The expression stays the same when its test is renamed or renumbered.
            assertion = f'expect(next("{name.family}")).toMatchInlineSnapshot(`{literal}`)'
            tests[name.path, name.test].append(assertion)
        else:
            entry = f"\nexports[`{name.test} {name.number}`] = `{literal}`;\n"
            files[name.path] = files.get(name.path, HEADER) + entry
            source = name.path.removeprefix("__snapshots__/").removesuffix(".snap")
            tests[source, name.test].append(f"expect(step({name.number})).toMatchSnapshot()")
    for (source, test), assertions in tests.items():
        body = "".join(f"  {assertion};\n" for assertion in assertions)
        files[source] = files.get(source, "") + f'test("{test}", () => {{\n{body}}});\n'
    return files


def changed_families(before, after):
    return {name.family for name, _ in before.items() ^ after.items()}


def members(values, family):
    return {name: value for name, value in values.items() if name.family == family}


def siblings(values, name):
    """The names of the same test in the same file, in order."""
    return sorted(other for other in values if other[:2] == name[:2])


def like_records(count):
    """Records in which a line and both of its neighbours recur."""
    return "".join(f"item {n}\nplan: free\nadmin: false\nseats: 1\n" for n in range(count))


def starting_values(random):
    """Files of which some are alike, some equal, and some full of repeated lines."""

    def rows(label, count):
        return "".join(f"{label} row {number}\n" for number in range(count))

    plain = {
        "p1": rows("p1", 16),
        "p2": f"p2\n{rows('shared', 12)}",
        "p3": f"p3\n{rows('shared', 12)}",
        "p4": like_records(4),
        "p5": "total 119\n",
    }
    if random.random() < 0.4:
        plain |= dict.fromkeys(("p6", "p7"), random.choice(("", "ok\n", rows("equal", 8))))
    values = {Name(plain_path(name)): text for name, text in plain.items()}
    for path in (jest_path("s1"), jest_path("s2"), inline_path("i1")):
        file = stem(path)
        tests = {
            "t1": [rows(file, 10)],
            "t2": [f"{file}\n{rows('markup', 7)}"],
            "t3": [f"{file} first\n", f"{file} second\n", rows(f"{file} third", 4)],
            "t4": [random.choice(("true\n", "false\n")) for _ in range(random.randint(1, 2))],
            "t5": [f"{file} total\n"],
        }
        for test, texts in tests.items():
            for number, text in enumerate(texts, 1):
                values[Name(path, test, number)] = text
    return values
