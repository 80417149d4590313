"""The platform in a snapshot's name.

Examples are Go's `a_linux_amd64`, Playwright's `a-chromium-win32` and Verify's `A.OSX.DotNet8_0`.
"""

import re
from collections.abc import Iterator
from itertools import combinations

_SYSTEM = (
    r"linux|darwin|mac(?:os)?|osx|windows|win(?:32|64)?|unix|(?:free|open|net)bsd|android|ios"
    r"|amd64|arm64|aarch64|x64|x86(?:_64)?"
    r"|(?:dotnet|net|core|mono)(?:\d+_\d+|(?=(?:\.\w+){0,4}\.verified\.))"
)
_VARIANT = r"chromium|firefox|webkit|py3\d+|(?:debug|release)(?=(?:\.\w+){0,4}\.verified\.)"
PLATFORM = rf"(?ai)(?<![a-z0-9])(?:{_SYSTEM})(?![a-z0-9])(?:[-_.](?:{_SYSTEM})(?![a-z0-9]))*"
"""Systems, architectures and runtimes: what one developer cannot regenerate for all."""
QUALIFIER = rf"(?ai)[-_./]({_SYSTEM}|{_VARIANT})(?![a-z0-9])"
"""One word that narrows a name to a platform, a browser or a build, with the sign before it."""
_MOST_QUALIFIERS = 4


def qualifiers(name: str) -> frozenset[str]:
    return frozenset(map(str.lower, re.findall(QUALIFIER, name)))


def general_names(path: str) -> Iterator[str]:
    """The path with some of its qualifiers left out, the most specific first.

    They count in the file's name, and as the name of its folder, where testthat keeps a variant.
    """
    start = path.rfind("/", 0, max(path.rfind("/"), 0))
    found = [
        word.span()
        for word in re.compile(QUALIFIER).finditer(path, max(start, 0))
        if ("/" not in path[word.end() :]) != word[0].startswith("/")
        and path[word.end() : word.end() + 1] in (("/",) if word[0][0] == "/" else ("", *"-_."))
    ][-_MOST_QUALIFIERS:]
    for count in range(1, len(found) + 1):
        for left_out in combinations(found, count):
            general = path
            for first, end in reversed(left_out):
                general = general[:first] + general[end:]
            yield general
