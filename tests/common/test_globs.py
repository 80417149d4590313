"""The regular expression of a glob matches what the guard matches."""

import random
import re

from golden_hooks.common.globs import Globs, PathList, escape, regex_of
from golden_hooks.config.presets import PRESETS

GLOBS = [
    "*.a",
    "a/",
    "/a",
    "a/*",
    "a/**",
    "**/a/**",
    "a/**/*.b",
    "b*",
    "*.a.*",
    "[ab]/?",
    "**/b/*.a/",
]


def test_lists_of_globs_match_as_in_gitignore():
    chance = random.Random(1)
    parts = ["a", "b", "x.a", "x.b", "x.a.b", "ba", "é"]
    paths = {"/".join(chance.choices(parts, k=chance.randint(1, 4))) for _ in range(300)}
    for _ in range(80):
        globs = [
            chance.choice(["", "", "!"]) + g for g in chance.sample(GLOBS, chance.randint(1, 3))
        ]
        wanted = set(filter(Globs(globs).matches, paths))
        assert PathList(paths).matching(*globs) == wanted, globs
        assert set(filter(re.compile(regex_of(globs)).search, paths)) == wanted, globs


def test_every_preset_glob_has_its_regular_expression():
    globs = [glob for preset in PRESETS.values() for glob in (*preset.snapshots, *preset.pending)]
    samples = [re.sub(r"\[(.)\w*\]", r"\1", g).replace("*", "x").strip("/") for g in globs]
    paths = [*samples, *(f"pkg/{path}/y" for path in samples), *(f"{path}z" for path in samples)]
    for glob in globs:
        wanted = set(filter(Globs([glob]).matches, paths))
        assert wanted
        assert set(filter(re.compile(regex_of([glob])).search, paths)) == wanted, glob


def test_a_name_with_special_characters_matches_only_itself():
    paths = ["[id]/a*.txt", "i/ab.txt", "#x/!y", "a\\b/c ", "a?/b"]
    for path in paths:
        assert PathList(paths).matching(escape(path)) == {path}
        assert Globs([escape(path)]).matches(path)


def test_a_line_break_in_a_folders_name_does_not_hide_a_file():
    path = "a\nb/testdata/c\nd/x.golden.json"
    for glob in ("*.json", "**/testdata/**/*.golden.*"):
        assert Globs([glob]).matches(path)
        assert PathList([path]).matching(glob) == {path}


def test_a_malformed_line_of_an_ignore_file_matches_nothing():
    assert PathList(["a", "b"]).matching("a\\", "[z-a]", "b") == {"b"}
