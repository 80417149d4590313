"""An edit of the config that only guards more needs no marker."""

from itertools import product

import pytest

from golden_hooks.config import DEFAULT_GUARD
from golden_hooks.config.widening import guards_as_much
from golden_hooks.guard.scope import GuardedFiles
from tests.guard.log.support import logged
from tests.guard.project import CONFIG, approved, hook_refuses, started

FILES = dict.fromkeys(["a.txt", "b.txt", "a.golden", "a.snap", "a.expected"], "1\n")
GATE = '[gate]\nchecks = ["true"]\nscreen = false\n'
A, AB = '[guard]\npaths = ["a.txt"]\n', '[guard]\npaths = ["b.txt", "a.txt"]\n'
FREE = [
    (A, AB),
    (A, f'{A}presets = ["insta"]\n'),
    (f'{A}presets = ["go"]\ninline = true\n', A),
    (f'{A}exclude = ["x", "y"]\n', f'{A}exclude = ["y"]\n'),
    (f"{A}inline = false\n", A),
    ('[guard]\npaths = ["*.txt", "!b.txt"]\n', '[guard]\npaths = ["*.txt"]\n'),
    ('main_lines = ["main"]\n', 'main_lines = ["main"]\n[guard]\n'),
    (A + GATE, f"# Ours.\nguard.paths = [\n  'a.txt',\n]\n\n{GATE}"),
]
NOT_FREE = [
    (AB, A),
    (A, '[guard]\npaths = ["*.txt"]\n'),
    (A, '[guard]\npaths = ["a.txt", "b.txt", "!a.*"]\n'),
    ('[guard]\npaths = ["!a.txt", "*.txt"]\n', '[guard]\npaths = ["*.txt", "!a.txt"]\n'),
    (f'{A}presets = ["insta"]\n', A),
    (f'{A}exclude = ["*", "!a.txt"]\n', f'{A}exclude = ["*"]\n'),
    ("[guard]\n", ""),
    ("[guard", A),
    (f"{A}drafts = true\n", AB),
    (A + GATE, AB + GATE.replace("true", "exit 0")),
    (A, f'main_lines = ["work"]\n{AB}'),
    (A, f'default_branch = "work"\n{AB}'),
    *(
        (A, f"{AB}{line}\n")
        for line in (
            'exclude = ["x"]',
            "inline = false",
            "drafts = true",
            'allow = ["added-lines"]',
            'markers = ["trailer"]',
            'dismissed = ["x"]',
        )
    ),
]


@pytest.mark.parametrize(("old", "new"), FREE + NOT_FREE)
def test_the_hook_ci_and_log_agree(tmp_path, old, new):
    project = started(tmp_path, FILES, old)
    refused = [CONFIG] * ((old, new) in NOT_FREE)
    project.write(CONFIG, new)
    assert hook_refuses(project) == refused
    project.commit()
    assert project.refused("main") == refused
    assert bool(project.judge(base="main").notes[1:]) == (not refused)
    assert (("rewritten", "refused") in logged(project, CONFIG)) == bool(refused)


def test_approve_stages_such_an_edit_and_writes_no_marker(tmp_path):
    project = started(tmp_path, FILES, A)
    project.write(CONFIG, AB)
    assert "NO MARKER NEEDED" in project.cli("approve", CONFIG, "--reason", "more").stdout
    assert project.git("status", "--short") == f"M  {CONFIG}"


def test_a_file_is_not_rewritten_freely_as_it_comes_under_guard(tmp_path):
    project = started(tmp_path, FILES, A)
    project.commit(files={CONFIG: AB, "b.txt": "2\n"})
    assert project.refused("main") == ["b.txt"]


@pytest.mark.parametrize("between", [AB, f"{A}drafts = true\n"])
def test_free_and_marked_edits_on_one_branch_pass_when_squashed(tmp_path, between):
    project = started(tmp_path / "project", FILES, A)
    for text in (between, f"{AB}drafts = true\n"):
        project.write(CONFIG, text)
        assert hook_refuses(project) == [CONFIG] * (text != AB)
        project.commit() if text == AB else approved(project)
    assert project.refused("main") == []
    project.switch("main")
    project.git("merge", "--squash", "work")
    project.commit()
    project.clone(tmp_path / "clone", "--single-branch").verify("--base", "HEAD^")


def test_a_main_line_is_promoted_with_free_edits_between_marked_ones(tmp_path):
    project = started(tmp_path, FILES, A)
    project.switch("main")
    approved(project, {CONFIG: f"{A}drafts = true\n"})
    project.write(CONFIG, f"{AB}drafts = true\n")
    assert hook_refuses(project) == []
    project.commit()
    approved(project, {CONFIG: f'{AB}drafts = true\nexclude = ["x"]\n'})
    project.commit(files={CONFIG: f'# Ours.\n{AB}drafts = true\nexclude = ["x"]\n'})
    assert project.refused("work") == []


@pytest.mark.parametrize("key", ["paths", "exclude"])
def test_what_guards_as_much_leaves_no_file_out(key):
    lines = ("a.*", "*.txt", "!a.*", "!*.txt")
    lists = [one for length in range(4) for one in product(lines, repeat=length)]
    tables = [DEFAULT_GUARD._replace(**{"paths": ("*",), key: one}) for one in lists]
    covered = {table: set(filter(GuardedFiles(table).covers, FILES)) for table in tables}
    wider = [(old, new) for old, new in product(tables, tables) if guards_as_much(old, new)]
    assert len(wider) > len(tables) and all(covered[old] <= covered[new] for old, new in wider)
