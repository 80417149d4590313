import pytest

from golden_hooks import engine
from golden_hooks.git.change import select_change
from golden_hooks.git.repository import Repository
from golden_hooks.options import Options
from tests.guard.project import CONFIG, GUARD, TRAILERS, Project, started


@pytest.fixture
def project(tmp_path):
    project = Project.guarded(tmp_path, config=TRAILERS)
    project.branch("work")
    project.edit("a.golden", 3)
    project.git("add", "--all")
    return project


@pytest.mark.parametrize(
    ("message", "covered"),
    [
        ("Fix\n\nGolden-Update: a.golden: VAT: 21%", True),
        ("Squash\n\n    golden-update: a.golden: indented\r\n\nMore prose.", True),
        ("Fix\n\nGolden-Update: b.golden: another file", False),
        ("Fix\n\nGolden-Update: a.golden:", False),
        ("Fix\n\n# Golden-Update: a.golden: a comment", False),
    ],
)
def test_a_trailer_anywhere_in_the_message(project, message, covered):
    assert project.refused(message=message) == ([] if covered else ["a.golden"])
    project.commit(message)
    assert project.refused("main") == ([] if covered else ["a.golden"])


def test_a_trailer_covers_only_its_own_commit(project):
    project.commit("Fix\n\nGolden-Update: a.golden: intended")
    project.edit("a.golden", 9)
    project.commit()
    assert project.refused("main") == ["a.golden"]


def test_a_trailer_names_a_baseline(project):
    project.write_baseline("report", "x\n")
    project.commit()
    project.write_baseline("report", "y\n")
    project.commit("Fix\n\nGolden-Update: report: intended")
    assert project.rules("HEAD^") == ["marked-update"]


def test_trailers_are_off_until_a_marker_turns_them_on(tmp_path):
    project = Project.create(tmp_path / "plain")
    project.commit(files={"a.golden": "1\n"})
    project.write(CONFIG, TRAILERS)
    project.write("a.golden", "2\n")
    project.git("add", "--all")
    message = f"On\n\nGolden-Update: a.golden: x\nGolden-Update: {CONFIG}: x"
    assert project.refused(message=message) == [CONFIG, "a.golden"]
    project.approve(CONFIG)
    assert project.refused(message=message) == ["a.golden"]


def test_pre_commit_defers_only_to_a_hook_that_will_run(project):
    project.cli("init")
    project.remove(".git/hooks/commit-msg")
    message = ("--message", "Fix\n\nGolden-Update: a.golden: intended")
    assert (
        "golden-trailer hook is installed" in project.run("git", "commit", *message, code=1).output
    )
    project.cli("init")
    assert "unmarked-update" in project.run("git", "commit", "--message", "Fix", code=1).output
    project.git("commit", *message)
    assert project.refused("main") == []


def test_the_diff_below_the_scissors_is_not_part_of_the_message(project):
    scissors = "# ------------------------ >8 ------------------------"
    file = project.write(".git/MESSAGE", f"Fix\n{scissors}\n Golden-Update: a.golden: context\n")
    assert "unmarked-update" in project.cli("hook", "commit-msg", file, code=1).output


def test_a_trailer_for_a_rewritten_journal_gets_one_verdict(tmp_path):
    project = started(tmp_path, {"a.golden": "1\n"}, f'{GUARD}markers = ["file", "trailer"]\n')

    def record(text):
        project.run("rewind", "run", "sh", "-c", f"echo {text} >&2; exit 3", code=3)

    record("first")
    base = project.commit()
    project.remove(".rewind")
    record("second")
    project.git("add", "--all")
    message = "Rewrite\n\nGolden-Update: .rewind/journal.jsonl: start afresh\n"
    with Repository.discover(project.path) as repo:
        options = Options(only=("markers", "ledger"), message=message)
        hook_passes = engine.verify(select_change(repo, staged=True), options).ok
    project.commit(message)
    project.verify("--base", base, code=0 if hook_passes else 1)


@pytest.mark.parametrize("is_a_rename", [True, False])
def test_a_trailer_for_a_new_file_covers_the_loss_of_another_only_in_a_rename(project, is_a_rename):
    project.write("new.golden", project.read("a.golden") if is_a_rename else "unrelated\n")
    project.remove("a.golden")
    project.commit("Add\n\nGolden-Update: new.golden: intended")
    assert project.refused("main") == ([] if is_a_rename else ["a.golden"])
