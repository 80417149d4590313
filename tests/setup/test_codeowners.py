"""CODEOWNERS, by the rules in each forge's manual."""

import pytest

from golden_hooks.setup.codeowners import ANY_MARKER, CodeOwners, find_codeowners


@pytest.mark.parametrize(
    ("text", "on_github", "on_gitlab"),
    [
        ("* @a b@example.com", "@a or b@example.com", "@a or b@example.com"),
        ("/.golden/ @a\n*.json @b", "@b", "@b"),
        ("*.json @b\r\n/.golden/ @a\r\n", "@a", "@a"),
        ("* @a\n/.golden/.updates/", "", ""),
        ("/.golden/* @a", "", ""),
        ("/.golden @a", "@a", ""),
        ("/.golden/** @a", "@a", ""),
        ("/.golden/**/*.json @a", "@a", "@a"),
        (".updates/ @a", "@a", "@a"),
        (".updates/*.json @a", "", "@a"),
        ("/.updates/ @a\n/.Golden/ @a\n# * @a", "", ""),
        ("* @a # not @b", "@a", "@a or @b"),
        ("* @a\n*.json b", "@a", ""),
        ("* @a\n!*.json\n/.golden/ @b", "@b", ""),
        ("* @@maintainer @group/sub/team", "", "@@maintainer or @group/sub/team"),
        ("* @a\n[Tests][2] @b\n/.golden/", "", "@a, and @b"),
        ("^[Tests]\n* @a", "@a", ""),
        ("^[Tests]\n* @a\n[tests]\n/docs/ @b", "@a", "@a"),
        ("[A]\n* @a\n[B]\n* @b\n!/.golden/\n[a]\n*.json @c", "@c", "@c"),
    ],
)
def test_who_answers_for_a_marker(text, on_github, on_gitlab):
    found = [CodeOwners(forge, text).approvers(ANY_MARKER) for forge in ("github", "gitlab")]
    assert found == [on_github, on_gitlab]


def test_only_the_first_place_counts_even_if_it_is_empty():
    files = {".github/CODEOWNERS": "", "docs/CODEOWNERS": "* @a", ".gitlab/CODEOWNERS": "* @b"}
    assert find_codeowners("github", files.get) == (".github/CODEOWNERS", "")
    assert find_codeowners("gitlab", files.get) == ("docs/CODEOWNERS", "* @a")


def test_github_reads_none_of_a_file_over_its_limit():
    assert not CodeOwners("github", "* @a\n" + "#" * 2**22).approvers(ANY_MARKER)
