"""What users stored with a released version opens whole. Add a file for a new one; edit none.

Each is a repository as `git fast-export` writes it. Its last commit squashes one of each kind of
approved step onto a main that had moved on, so only the markers can vouch for it.
"""

from pathlib import Path

import pytest

STREAMS = sorted(Path(__file__).parent.glob("*.fast-import"))


@pytest.mark.parametrize("stream", STREAMS, ids=lambda stream: stream.stem)
def test_baselines_markers_config_and_ledger_still_verify(repo, stream):
    repo.git("fast-import", "--quiet", stdin=stream.read_bytes().decode())
    repo.git("reset", "--hard")
    report = repo.verify("--base", "HEAD^", "--all")
    assert {finding["rule"] for finding in report.findings()} == {"marked-update"}
    assert report.json["checked"] == {
        "baselines": 4,
        "skipped": 0,
        "guarded_changes": 6,
        "ledger_events": 2,
    }
    assert ".rewind/journal.jsonl" in [finding["path"] for finding in report.findings()]
    assert repo.cli("check").stdout.count("MATCH") == 4
