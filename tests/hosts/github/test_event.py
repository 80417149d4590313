import contextlib

import pytest
from hypothesis import given
from hypothesis import strategies as st

from golden_hooks.common.errors import UsageError
from golden_hooks.hosts.github import event
from golden_hooks.hosts.github.event import WorkflowEvent

leaves = st.sampled_from(
    [None, True, 7, 1.5, "", "main", "--upload-pack=x", "a\0", "\ud800", "a" * 40]
)
keys = st.sampled_from(["pull_request", "head", "sha", "number", "0"])
payloads = st.recursive(leaves, lambda inner: st.lists(inner) | st.dictionaries(keys, inner))


@pytest.fixture
def read(folder, monkeypatch):
    def read(data):
        monkeypatch.setenv("GITHUB_EVENT_NAME", "push")
        monkeypatch.setenv("GITHUB_EVENT_PATH", str(folder.write("event.json", data)))
        return WorkflowEvent.current()

    return read


def test_an_event_is_read_as_an_editor_saves_it(read):
    assert read(b'\xef\xbb\xbf{\r\n"ref": "main"}\r\n').text("ref") == "main"


@pytest.mark.parametrize("data", [b"", b"{", b"\xff\xff", b"[" * 100_000, b"1" * 300_000], ids=len)
def test_an_unreadable_event_is_one_line(read, monkeypatch, data):
    monkeypatch.setattr(event, "SIZE_LIMIT", 200_000)
    with pytest.raises(UsageError, match="the event in"):
        read(data)


@given(payloads, leaves)
def test_only_a_commit_id_is_ever_taken_for_one(payload, sha):
    for body in (payload, {"pull_request": {"head": {"sha": sha}, "number": payload}}):
        found = WorkflowEvent("pull_request", body)
        assert found.pull_request in (None, 7)
        with contextlib.suppress(UsageError):
            assert found.commit("pull_request.head.sha") == "a" * 40
