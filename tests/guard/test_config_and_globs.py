"""Whatever the config or a glob holds: no traceback, and no file left out by accident."""

import contextlib
from itertools import product

from hypothesis import given, settings
from hypothesis import strategies as st

from golden_hooks.common.errors import GoldenHooksError
from golden_hooks.common.globs import Globs, literal_prefix, plainly_matches, rooted
from golden_hooks.config import Config, parse_config
from golden_hooks.git.change import staged_change
from golden_hooks.git.repository import Repository
from golden_hooks.guard.scope import Guard
from tests.guard.project import CONFIG, GUARD, mutated

SETTINGS = 'default_branch = "trunk"\n\n[guard]\npresets = ["go"]\npaths = ["é/*.txt"]\n'


def test_the_config_reads_the_same_as_editors_save_it():
    crlf = SETTINGS.replace("\n", "\r\n")
    forms = (crlf.encode(), crlf.encode("utf-8-sig"), crlf.encode("utf-16"))
    assert {parse_config(data).guard for data in forms} == {parse_config(SETTINGS.encode()).guard}


@given(mutated(SETTINGS.encode()) | st.just(b"a = " + b"[" * 100_000))
def test_any_config_is_read_or_refused(data):
    with contextlib.suppress(GoldenHooksError):
        assert isinstance(parse_config(data), Config)


@settings(max_examples=500)
@given(
    st.lists(st.sampled_from(["a", "b", "/", "*", "**", "?", "[ab]", "\\", " ", "."]), max_size=6),
    st.lists(st.sampled_from(["a", "b", "ab", "a.b"]), min_size=1, max_size=4),
)
def test_the_quick_tests_of_a_glob_never_rule_out_a_match(pieces, parts):
    pattern, path = rooted("".join(pieces)), "/".join(parts)
    globs = Globs([pattern])
    with contextlib.suppress(GoldenHooksError):
        if globs._spec.match_file(path):
            assert globs.might_match(path)
            assert path.startswith(literal_prefix(pattern))


def test_a_plain_match_is_always_a_match():
    names = ("a", "b", "a.b", "ab")
    paths = ["/".join(parts) for depth in (1, 2, 3) for parts in product(names, repeat=depth)]
    patterns = ("b", "/b", "a/b", "/a/a.b", "*.b", "*b", "/*.b", "a/*.b", "/a/b/*b")
    patterns += ("**/*.b", "**/b", "**/a/**", "**/a.b/**", "a/**/*.b", "*")
    plain = [(glob, path) for glob in patterns for path in paths if plainly_matches(glob, path)]
    assert {glob for glob, _ in plain} == set(patterns[:-2])
    assert all(Globs([glob])._spec.match_file(path) for glob, path in plain)


def test_a_change_cannot_allow_itself(project):
    def allowed():
        project.git("add", "--all")
        with Repository.discover(project.path) as repo:
            return Guard(staged_change(repo)).allow

    project.commit(files={CONFIG: f'{GUARD}allow = ["added-lines"]\n'})
    assert allowed() == {"added-lines"}
    project.write(CONFIG, f'{GUARD}allow = ["added-lines", "removed-tests"]\n')
    assert allowed() == {"added-lines"}
    project.write(CONFIG, GUARD)
    assert allowed() == set()
