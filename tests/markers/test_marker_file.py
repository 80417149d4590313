"""Parsing a marker, and telling which files have entries."""

import pytest

import golden_hooks
from golden_hooks import layout
from golden_hooks.approve.log import records
from golden_hooks.git.repository import Repository
from golden_hooks.markers import entries
from golden_hooks.markers.marker import InvalidMarker, marker_bytes, marker_path, parse_marker

JEST_ENTRY = "exports[`{}`] = `1`;\n"


def test_a_marker_with_two_reasons_is_invalid():
    data = marker_bytes("typo", [], None)
    assert parse_marker(marker_path(data, "typo", "2026-01-01"), data) == []
    data = data.replace(b'"changes"', b'"reason": "other", "changes"')
    with pytest.raises(InvalidMarker, match='duplicate key "reason"'):
        parse_marker(marker_path(data, "typo", "2026-01-01"), data)


def test_one_table_tells_verify_and_log_which_files_have_entries(repo, monkeypatch):

    monkeypatch.setitem(entries._GRAMMARS, ".shot", entries._GRAMMARS[".snap"])
    repo.commit(files={layout.CONFIG: '[guard]\npaths = ["*.shot"]\n'})
    for names in ("a", "ab"):
        repo.commit(files={"x.shot": "".join(map(JEST_ENTRY.format, names))})
    monkeypatch.chdir(repo.path)
    assert golden_hooks.verify(base="HEAD~").ok
    with Repository.discover() as opened:
        assert [entry.action for entry in records(opened, "x.shot", ())] == ["extended", "added"]
