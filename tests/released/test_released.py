"""What users stored with a released version opens whole. Add a file for a new one; edit none.

Each is a repository as `git fast-export` writes it.
"""

from pathlib import Path


def load(repo, version):
    stream = Path(__file__).with_name(f"version-{version}.fast-import")
    repo.git("fast-import", "--quiet", stdin=stream.read_bytes().decode())
    repo.git("reset", "--hard")


def test_baselines_markers_config_and_ledger_still_verify(repo):
    """The last commit squashes each kind of step onto a newer main, so only markers can vouch."""
    load(repo, 1)
    report = repo.verify("--base", "HEAD^", "--all")
    assert {finding["rule"] for finding in report.findings()} == {"marked-update"}
    assert report.json["checked"] == {
        "baselines": 4,
        "skipped": 0,
        "guarded_changes": 6,
        "new_expectations": 1,
        "ledger_events": 2,
    }
    assert ".rewind/journal.jsonl" in [finding["path"] for finding in report.findings()]
    assert repo.cli("check").stdout.count("MATCH") == 4


def test_a_family_still_verifies_and_notices_a_new_input(repo):
    """`record.sh` wrote version 2, and says what is in it."""
    load(repo, 2)
    report = repo.verify("--base", "HEAD^", "--all")
    assert {found["rule"] for found in report.findings()} == {
        "marked-update",
        "accepted-difference",
    }
    assert report.json["checked"]["baselines"] == 3
    assert repo.cli("check", "prices").stdout.count("MATCH") == 3
    repo.write("orders/tiny.txt", "0\n")
    assert "orders/tiny.txt has no baseline" in repo.cli("check", "prices", code=1).output


def test_an_accepted_difference_still_accepts_that_output_and_no_other(repo):
    load(repo, 2)
    report = repo.cli("compare", "prices").stdout
    assert "2 accepted" in report
    assert "VAT rises to 21%" in report
    repo.write("price.sh", repo.read("price.sh").replace("121", "122"))
    assert "compare-mismatch orders/large.txt" in repo.cli("compare", "prices", code=1).stdout


def test_a_marker_that_was_typed_in_an_editor_still_approves(repo):
    load(repo, 3)
    (finding,) = repo.verify("--base", "main", "--head", "work").findings()
    assert (finding["rule"], finding["reason"]) == (
        "marked-update",
        'Die Steuer für "Bücher" steigt',
    )
