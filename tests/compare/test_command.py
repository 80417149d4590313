"""Flags, the config, formats and the progress bar."""

from xml.etree import ElementTree

import pytest
from hypothesis import given
from hypothesis import strategies as st

from golden_hooks.common.errors import ConfigError
from golden_hooks.compare.config_table import CompareTable, read_compare
from golden_hooks.config.table import Table
from tests.compare.project import RANDOM, USUAL, classes, finding, script

CONFIG = r"""
[compare.port]
reference = "HEAD"
corpus = ["corpus/*"]
cmd = "sh prog.sh {input}"
masks = [{ pattern = 'id \w+', why = "random" }, { name = "uuid" }]
env = { RATE = "1.0" }
atol = 0.1

[compare.outside]
reference = "HEAD"
corpus = "../*"
cmd = "cat"
"""


def test_settings_come_from_the_config_and_flags_override_them(project):
    project.write(".golden/config.toml", CONFIG)
    project.behaviours(b=(f"echo id {RANDOM} $RATE", f"echo id {RANDOM} 1.05"))
    assert classes(project.compare(usual=["port"], cwd="corpus", code=0))["b"] == "same"
    flags = ("--atol", "0", "--corpus", "b", "--mask=-x", "--why", "unused")
    result = project.compare(*flags, usual=["port"], cwd="corpus", code=1)
    again = project.run("sh", "-c", finding(result, "b")["replay"], cwd="corpus", code=1)
    assert "expected 1.0, got 1.05" in again.stdout
    assert "choose from port, outside" in project.refuses("compare", "prot")
    assert "outside the repository" in project.refuses("compare", "outside")


@pytest.mark.parametrize(
    ("values", "problem"),
    [
        ({"corpos": "x"}, "compare.one.corpos is an unknown key; did you mean 'corpus'"),
        ({"scenario": "twice"}, "unknown value 'twice'"),
        ({"mutate": 1.5}, "whole number"),
        ({"timeout": 0}, "timeout is 0"),
        ({"masks": [{"pattern": "x"}]}, "why is missing"),
        ({"masks": [{"why": "x"}]}, "pattern or name"),
        ({"env": {"A=B": "x"}}, "not the name of a variable"),
    ],
)
def test_a_mistake_in_the_config_is_named(values, problem):
    with pytest.raises(ConfigError, match=problem):
        read_compare(Table({"one": values}, "compare"))


VALUES = st.recursive(
    st.booleans() | st.integers() | st.floats() | st.sampled_from(["", "x", "json", "restart"]),
    lambda inner: st.lists(inner) | st.dictionaries(st.sampled_from(["name", "why", ""]), inner),
    max_leaves=4,
)


@given(st.dictionaries(st.sampled_from(CompareTable._fields), VALUES, max_size=2))
def test_any_table_is_read_or_refused(values):
    try:
        settings = read_compare(Table({"one": values}, "compare"))["one"]
    except ConfigError as error:
        assert "compare.one." in str(error)
    else:
        assert all(isinstance(pattern, str) for pattern in settings.corpus)


def test_mistakes_get_one_line(project):
    project.versions(script(), script())
    for flags, cause in [
        (USUAL[2:], "there is no reference"),
        (USUAL[:4], "there is no command"),
        ((*USUAL, "corpus/a"), "put the --corpus glob in quotes"),
        ((*USUAL, "--candidate", "nope"), "'nope' is not a commit"),
        ((*USUAL[2:], "--reference-cmd", USUAL[-1]), "the same as --cmd"),
        ((*USUAL, "--control", "nope"), "is not a file"),
        ((*USUAL, "--case", "a"), "such as corpus/a"),
        ((*USUAL, "--copy", "corpus"), "paths that git ignores"),
        ((*USUAL, "--scenario", "twice"), "not one of duplicate"),
        ((*USUAL, "--seed", "1"), "add --mutate"),
    ]:
        assert cause in project.refuses("compare", *flags)


def test_the_usual_formats(project):
    project.behaviours(b=("echo 1", "echo 2"))
    text = project.cli("compare", *USUAL, "--format=junit", "--output=../junit.xml", code=1)
    assert text.stdout.endswith("failed: 1 error (2 cases, 1 same, 0 skipped)\n")
    assert text.stderr == ""
    suite = ElementTree.parse(project / "../junit.xml").find("testsuite")
    assert (suite.get("tests"), suite.get("failures")) == ("2", "1")
    assert (
        "compare-mismatch,file=corpus/b::"
        in project.cli("compare", *USUAL, "--format=github", code=1).stdout
    )
    markdown = project.cli("compare", *USUAL, "--format=markdown", code=1).stdout
    assert "golden-hooks: failed" in markdown and "--case=corpus/b" in markdown


def test_a_terminal_gets_a_progress_bar(project):
    project.versions(script(), script(), ("a", "b"))
    drawn = project.drawn_on_terminal("compare", *USUAL)
    assert b"comparing" in drawn and b"2/2" in drawn


def test_a_forgotten_name_is_asked_for(project):
    settings = 'reference = "HEAD"\ncorpus = "corpus"\ncmd = "sh prog.sh"\n'
    project.write(".golden/config.toml", f"[compare.prices]\n{settings}")
    assert "choose from prices" in project.refuses("compare")
    project.write(".golden/config.toml", f"[compare]\n{settings}")
    assert "[compare.NAME]" in project.refuses("compare")
