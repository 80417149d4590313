from tests.guard.project import GUARD, Project
from tests.ledger.builder import lifecycle


def test_commit_msg_judges_a_rewritten_journal_where_a_trailer_may_declare_it(tmp_path):
    project = Project.guarded(tmp_path, config=GUARD + 'markers = ["file", "trailer"]\n')
    lifecycle().write(project)
    project.commit()
    project.remove(".rewind")
    lifecycle().first(1).write(project)
    project.git("add", "--all")
    message = project.write(".git/MESSAGE", "Cut\n")
    assert "ledger-rewritten" in project.cli("hook", "commit-msg", message, code=1).output
    project.write(".git/MESSAGE", "Cut\n\nGolden-Update: .rewind/journal.jsonl: a leak\n")
    project.cli("hook", "commit-msg", message)
