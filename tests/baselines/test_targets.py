"""`check` and `approve` resolve a typed name by the same rule."""

import pytest

from golden_hooks.baselines import targets
from golden_hooks.baselines.locate import open_project
from golden_hooks.common.errors import UsageError

FOLDERS = [
    ".golden/top",
    "a/.golden/parent",
    "a/.golden/shadowed",
    "a/b/.golden/shadowed",
    "a/b/c/.golden/twin",
    "d/.golden/twin",
    "d/.golden/sibling",
    "d/.golden/tie",
    "e/.golden/tie",
]
FILES = [f"{folder}/output.txt" for folder in FOLDERS]


@pytest.fixture
def project(repo, monkeypatch):
    for path in FILES:
        repo.write(path, "")
    monkeypatch.chdir(repo / "a/b")
    with open_project() as opened:
        yield opened


@pytest.mark.parametrize(
    ("typed", "folder"),
    [
        ("shadowed", "a/b/.golden/shadowed"),
        ("parent", "a/.golden/parent"),
        ("top", ".golden/top"),
        ("sibling", "d/.golden/sibling"),
        ("twin", "a/b/c/.golden/twin"),
        ("../.golden/shadowed", "a/.golden/shadowed"),
        ("d/.golden/twin/output.txt", "d/.golden/twin"),
        (":/e/.golden/tie/", "e/.golden/tie"),
    ],
)
def test_disk_and_git_resolve_a_name_alike(project, typed, folder):
    assert [project.relative(found.folder) for found in project.select([typed])] == [folder]
    assert targets.select(project.repo, typed, FILES) == {f"{folder}/output.txt"}


def test_tie_is_refused_with_the_choices(project):
    choices = r"choose from d/\.golden/tie, e/\.golden/tie"
    with pytest.raises(UsageError, match=choices):
        project.select(["tie"])
    with pytest.raises(UsageError, match=choices):
        targets.select(project.repo, "tie", FILES)
