"""Each command that stores or publishes output, end to end."""

import json

import pytest

from tests.compare.project import Project, finding
from tests.gate.project import gate, reason, screenless
from tests.ledger.driving import rewind, staged
from tests.rewind.support import needs_posix, payloads, stored_text
from tests.secrets.test_tables import VALUES, is_stored, table

pytestmark = needs_posix


@pytest.mark.parametrize("line", ["mysql -p{} db", "mongosh -p {}", "./mysql -u a -p{}"])
def test_rewind_redacts_a_database_clients_password(folder, monkeypatch, line):
    words = line.format(VALUES["<W>"]).split()
    folder.write(words[0], '#!/bin/sh\necho "denied: ${1#-p} ${2#-p} ${3#-p}" >&2; exit 1\n')
    (folder / words[0]).chmod(0o755)
    monkeypatch.setenv("PATH", str(folder.path), prepend=":")
    rewind(folder, "run", *words, code=1)
    assert payloads(folder)[-1]["fullCommand"] == line.format("[REDACTED]")
    assert not is_stored(stored_text(folder))


def test_rewind_redacts_variables_with_punctuation_or_a_suffix(folder, monkeypatch):
    names = ("DB_PASSWORD_PROD", "SMTP_PASSWORD", "DB_PASSWORD", "GITHUB_TOKEN_RO", "MAPS_KEY")
    for name, value in zip(names, VALUES.values(), strict=True):
        monkeypatch.setenv(name, value)
    rewind(folder, "run", "sh", "-c", f"printenv {' '.join(names)} >&2; exit 1", code=1)
    assert payloads(folder)[-1]["stderrSnippet"] == "[REDACTED]\n" * 5
    assert not is_stored(stored_text(folder))


def test_a_build_log_in_a_ledger_refuses_no_commit(repo, base):
    base.failure(3, "\n".join(table("harmless.txt"))).write(repo)
    assert staged(repo).findings == ()


def test_the_gate_stores_no_password_that_a_check_prints(repo, monkeypatch):
    monkeypatch.setenv("DB_PASSWORD", VALUES["<S>"])
    report = gate(screenless(repo, 'echo "denied $DB_PASSWORD"; exit 1'))
    assert "denied [REDACTED]" in reason(report, "commands")
    files = [file for file in repo.path.glob(".[gr][oe]*/**/*") if file.is_file()]
    assert {"index.html", "decision.json", "check-1.log", "journal.jsonl"} <= {
        file.name for file in files
    }
    assert not any(is_stored(file.read_text(errors="replace")) for file in files)


def test_compare_judges_credentials_but_reports_none(tmp_path):
    project = Project.create(tmp_path / "project")
    project.behaviours(
        echoed=("", 'echo "got $DB_PASSWORD"; echo "$DB_PASSWORD" >&2'),
        rotated=(f"echo api_key={VALUES['<T>']}", f"echo api_key={VALUES['<H>']}"),
    )
    result = project.compare("--env", f"DB_PASSWORD={VALUES['<S>']}", code=1)
    assert "got [REDACTED]" in finding(result, "echoed")["diff"]
    assert "only in a redacted credential" in finding(result, "rotated")["message"]
    assert not is_stored(json.dumps(result.json) + result.stderr)
