"""`check --record` files a drift, and `verify` recalls what fixed it."""

import json
import shutil

import pytest

from tests.ledger.builder import JOURNAL, Journal
from tests.ledger.driving import rewind, staged
from tests.rewind.support import needs_posix, payloads
from tests.support import Repo

pytestmark = needs_posix
FIX = "Round half up"
CHECK = "golden-hooks check report"


@pytest.fixture(scope="module")
def mended(tmp_path_factory):
    """A drift was filed and its fix verified. The ledger is not yet committed."""
    repo = Repo.create(tmp_path_factory.mktemp("mended"))
    repo.write("total.txt", "total 12\n")
    repo.cli("freeze", "report", "--cmd", "cat total.txt")
    repo.commit()
    repo.cli("check", "--record")
    assert not (repo / ".rewind").exists()
    repo.write("total.txt", "total 11\n")
    said = repo.cli("check", "--record", code=1).stderr
    assert "MISMATCH report" in said and f"--verify-cmd '{CHECK}'" in said
    repo.write("total.txt", "total 12\n")
    rewind(repo, "recover", "1", "--cause=%0A\n::error::x", "--change", FIX, "--verify-cmd", CHECK)
    rewind(repo, "verify", "1")
    repo.write("total.txt", "total 11\n")
    return repo


@pytest.fixture
def repo(mended, tmp_path):
    return Repo(shutil.copytree(mended.path, tmp_path / "repo"))


def hint(repo, **options):
    (drift,) = [it for it in staged(repo, **options).findings if it.rule == "baseline-drift"]
    return drift.hint


def test_the_fix_is_shown_in_the_terminal_and_in_the_annotation(repo):
    repo.commit()
    before = repo.state()
    shown = repo.cli("verify", "--base", "HEAD~1", code=1).stdout
    assert "a fix was verified for this same drift (Rewind incident 1)" in shown
    assert f"reported change: {FIX}" in shown and "--update" in shown
    lines = repo.cli("verify", "--base", "HEAD~1", "--format", "github", code=1).stdout.split("\n")
    (annotation,) = [line for line in lines if line.lstrip().startswith("::error")]
    assert FIX in annotation and "%250A ::error::x" in annotation
    assert repo.state() == before
    again = repo.cli("check", "--record", code=1).stderr
    assert "REGRESSION of incident 1" in again and FIX in again
    assert "-total 12\n+total 11" in payloads(repo)[0]["stderrSnippet"]
    repo.write("total.txt", "total 0\n")
    assert "verified for an earlier drift of this baseline" in hint(repo)
    assert "exclude each other" in repo.refuses("check", "--record", "--update")


def test_a_ledger_counts_as_git_has_it_or_when_it_is_ignored(repo):
    repo.git("add", "total.txt")
    assert FIX not in hint(repo, add=False)
    repo.write(".git/info/exclude", ".rewind/\n")
    assert FIX in hint(repo, add=False)
    repo.git("add", "--force", ".rewind/checkpoint.json", JOURNAL)
    repo.remove(".rewind")
    assert FIX in hint(repo, add=False)


@pytest.mark.parametrize("ignored", [False, True])
def test_an_untrusted_ledger_shows_nothing_and_takes_nothing(repo, ignored):
    repo.write(".git/info/exclude", ".rewind/\n" if ignored else "")
    record = repo.read(".rewind/records/1.json")
    repo.write(".rewind/records/1.json", record.replace("RECOVERED", "OPEN"))
    assert "verified" not in hint(repo)
    repo.write(".rewind/records/1.json", record)
    assert FIX in hint(repo)
    repo.write(JOURNAL, repo.read(JOURNAL).replace(FIX, "Overwrite it"))
    assert "verified" not in hint(repo)
    assert "not recorded" in repo.cli("check", "--record", code=2).stderr


def test_a_resealed_claimed_or_imported_fix_is_not_shown(repo):
    journal = Journal.read(repo)
    rewind(repo, "export-shared")
    assert json.loads(repo.read("shared-recovery.json"))["incidents"]
    for said in ({"isFixed": True}, {"status": "VERIFIED", "isExternal": True}):
        journal.first(2).edited(2, **said).write(repo)
        assert "verified" not in hint(repo)
    repo.remove(".rewind")
    rewind(repo, "import-shared")
    assert "verified" not in hint(repo)
    journal.edited(3, exitCode=1).write(repo)
    assert "verified" not in hint(repo)
    repo.git("commit", "--quiet", "--message", "A failed approach")
    journal.write(repo)
    assert "verified" not in hint(repo)


def test_a_namesake_elsewhere_has_its_own_fixes(repo):
    repo.write("app/out.txt", "one\n")
    (repo / "app/.golden").mkdir()
    repo.cli("freeze", "report", "--file", "out.txt", cwd="app")
    repo.write("app/out.txt", "two\n")

    def hints():
        return {it.path: it.hint for it in staged(repo).findings if it.rule == "baseline-drift"}

    assert "verified" not in hints()["app/out.txt"]
    said = repo.cli("check", "--record", cwd="app", code=1).stderr
    command = "golden-hooks check app/.golden/report"
    assert command in said
    repo.write("app/out.txt", "one\n")
    rewind(repo, "recover", "2", "--change", "Count again", "--verify-cmd", command)
    rewind(repo, "verify", "2")
    repo.write("app/out.txt", "two\n")
    found = hints()
    assert "Count again" in found["app/out.txt"] and FIX in found[".golden/report/output.txt"]
