"""The expectations of a generated repository, read and written with no code of the product.

A rename keeps the part of a name before its `-`. That part is the expectation's *family*, so its
ancestry can be read from any commit, whatever git did on the way.

A stored value is *abandoned* if no running test checks it. The histories follow the checked values,
so a rename that leaves the old snapshot behind is the same edit as one that does not.
"""

import functools
import re
from collections import Counter, defaultdict
from typing import NamedTuple

HEADER = "// Jest Snapshot v1, https://jestjs.io/docs/snapshot-testing\n"
GO_FOLDER, GO_SOURCE = "testdata/TestGolden", "golden_test.go"
FOLDERS = ("golden", GO_FOLDER, "__snapshots__", "inline")
COMMON = ("true\n", "false\n", "[]\n")
LEFT, SKIPPED = "left behind", "skipped"
_TITLE = re.compile(r'^(test|test\.skip|\tt\.Run)\("([^"]+)"', re.MULTILINE)
_INLINE = re.compile(r'^test(?:\.skip)?\("([^"]+)"|InlineSnapshot\(`([^`]*)`\)', re.MULTILINE)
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

    @property
    def source(self):
        """The file of its test. None for a golden file whose name tells no test."""
        if self.test:
            return self.path.removeprefix("__snapshots__/").removesuffix(".snap")
        return GO_SOURCE if self.path.startswith(GO_FOLDER) else None

    @property
    def title(self):
        return self.test or self.path.rpartition("/")[2].removesuffix(".golden")

    def __str__(self):
        return label(self.path, self.test and f"{self.test} {self.number}")


def label(path, entry):
    return f"{path}[{entry}]" if entry else path


@functools.cache
def stem(name):
    return name.rpartition("/")[2].removesuffix(".golden").split(".test.js")[0].partition("-")[0]


def plain_path(name, folder="golden"):
    return f"{folder}/{name}.golden"


def jest_path(name):
    return f"__snapshots__/{name}.test.js.snap"


def inline_path(name):
    return f"inline/{name}.test.js"


def path_like(other, name):
    """The path of a file called `name`, of the same kind as the one that holds `other`."""
    if not other.test:
        return plain_path(name, folder_of(other.path))
    return (inline_path if other.is_inline else jest_path)(name)


def folder_of(path):
    return path.rpartition("/")[0]


def is_guarded(path):
    return folder_of(path) in FOLDERS


def parse(files):
    """The stored values by name, of files given as text by path."""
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


def abandoned(files):
    """The stored names that no running test checks, each with LEFT or SKIPPED."""
    calls = {
        (path, title): call for path, text in files.items() for call, title in _TITLE.findall(text)
    }
    found = {name: calls.get((name.source, name.title)) for name in parse(files) if name.source}
    fates = {None: LEFT, "test.skip": SKIPPED}
    return {name: fates[call] for name, call in found.items() if call in fates}


def checked(files):
    """The values that a running test checks, or that have no test."""
    unchecked = abandoned(files)
    return {name: value for name, value in parse(files).items() if name not in unchecked}


def render(values, fates):
    """The files that store these values, and their tests. `fates` has the abandoned names."""
    files = {}
    tests = defaultdict(list)
    for name, value in sorted(values.items()):
        literal = f"\n{value}" if value.count("\n") > 1 else value[:-1]
        # An expression stays the same when its test is renamed.
        if not name.test:
            files[name.path] = value
            assertion = f'golden(t, run("{name.family}"))'
        elif name.is_inline:
            assertion = f'expect(next("{name.family}")).toMatchInlineSnapshot(`{literal}`)'
        else:
            entry = f"\nexports[`{name.test} {name.number}`] = `{literal}`;\n"
            files[name.path] = files.get(name.path, HEADER) + entry
            assertion = f'expect(step("{name.family}", {name.number})).toMatchSnapshot()'
        if name.source and fates.get(name) != LEFT:
            tests[name.source, name.title, name in fates].append(assertion)
    for (source, title, is_skipped), assertions in tests.items():
        files[source] = files.get(source, "") + _test(source, title, is_skipped, assertions)
    if subtests := files.get(GO_SOURCE):
        start = 'package shop\n\nimport "testing"\n\nfunc TestGolden(t *testing.T) {\n'
        files[GO_SOURCE] = f"{start}{subtests}}}\n"
    return files


def _test(source, title, is_skipped, assertions):
    if source == GO_SOURCE:
        return f'\tt.Run("{title}", func(t *testing.T) {{\n\t\t{assertions[0]}\n\t}})\n'
    body = "".join(f"  {assertion};\n" for assertion in assertions)
    return f'test{".skip" * is_skipped}("{title}", () => {{\n{body}}});\n'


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
    subtests = {"g1": rows("g1", 10), "g2": "g2 total\n", "g3": random.choice(COMMON)}
    values |= {Name(plain_path(name, GO_FOLDER)): text for name, text in subtests.items()}
    for path in (jest_path("s1"), jest_path("s2"), inline_path("i1")):
        file = stem(path)
        tests = {
            "t1": [rows(file, 10)],
            "t2": [f"{file}\n{rows('markup', 7)}"],
            "t3": [f"{file} first\n", f"{file} second\n", rows(f"{file} third", 4)],
            "t4": [random.choice(COMMON) for _ in range(random.randint(1, 3))],
            "t5": [f"{file} total\n"],
            "t6": [random.choice(COMMON)],
        }
        for test, texts in tests.items():
            for number, text in enumerate(texts, 1):
                values[Name(path, test, number)] = text
    return values
