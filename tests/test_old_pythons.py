"""Python before 3.11.5, such as Debian 12's, must read files as later ones do."""

import re

from tests.support import PROJECT

# A string's content is exempt, because neither alternative can fail after it has moved on.
POSSESSIVE_GROUP = re.compile(
    r"(?P<string>\(\?:\[\^[^]]+\](?:\+\+)?\|\\\\\.\)\*\+)"
    r"|(?<!\|\(\?!\))(?<![\\(])\)(?:[*+?]|\{[\d,]+\})\+"
)


def test_a_possessive_group_ends_with_an_alternative_that_fails():
    """Write `(?:ab+c|(?!))*+` for `(?:ab+c)*+`.

    Those versions go on from where a failed repetition stopped, not from where it began. Trying
    one more alternative puts the position back.
    """
    unsafe = [
        f"{file.relative_to(PROJECT)}:{number}"
        for file in (PROJECT / "golden_hooks").rglob("*.py")
        for number, line in enumerate(file.read_text("utf-8").splitlines(), 1)
        if any(not match["string"] for match in POSSESSIVE_GROUP.finditer(line))
    ]
    assert unsafe == []
