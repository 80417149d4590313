import random
import time
from functools import partial

import pytest

from golden_hooks.hosts.github.api import Api, ApiError
from golden_hooks.hosts.github.comment import post
from tests.hosts.github.servers import BOT
from tests.hosts.github.support import TOKEN, event, propose, report, run_action

PERSON = {"login": "someone", "type": "User"}


@pytest.fixture
def waits(monkeypatch):
    waited = []
    monkeypatch.setattr(time, "sleep", waited.append)
    return waited


def send(api, text, create=True):
    post(Api(api.base, TOKEN), "o/r", 7, text, create=create)


@pytest.mark.parametrize("user", [BOT, {"login": "owner", "type": "User"}])
def test_one_comment_is_kept_beyond_the_first_page_and_a_copy_is_left_alone(api, user):
    api.user = user
    send(api, "all is well", create=False)
    assert api.comments == []
    send(api, "first")
    copied = api.comments.pop()["body"]
    for _ in range(230):
        api.add(copied, PERSON)
    send(api, "first")
    send(api, "second", create=False)
    send(api, "second")
    assert [c["body"] for c in api.comments] == [copied] * 230 + [copied.replace("first", "second")]
    assert api.requests.count("PATCH") == 1


def test_each_shard_keeps_its_own_comment(api, monkeypatch):
    for shard in ("1/2", "2/2", "1/2"):
        monkeypatch.setenv("GOLDEN_HOOKS_ACTION_SHARD", shard)
        send(api, shard)
    assert len(api.comments) == 2


def test_a_passing_matrix_leg_leaves_a_failing_ones_comment_alone(api, origin):
    origin.commit("files", {"a.out": "1\n", "b.out": "1\n"})
    origin.git("switch", "--quiet", "--create", "topic")
    origin.commit("rewrite", {"a.out": "2\n"})
    merge, payload = origin.open_pull_request("topic")
    job = partial(run_action, origin.checkout(merge), "pull_request", payload, comment="true")
    job = partial(job, env={"GITHUB_API_URL": api.base}, only="markers")
    job(code=1, guard="a.out")
    job(guard="b.out")
    assert ["failed" in comment["body"] for comment in api.comments] == [True]
    job(code=1, guard="a.out", matrix='{"os": "macos"}')
    assert len(api.comments) == 2


def test_a_run_on_a_comment_answers_on_a_pull_request_but_not_on_an_issue(api, origin):
    checkout = origin.checkout(propose(origin, report(*"abcXefg")))
    options = {"code": 1, "env": {"GITHUB_API_URL": api.base}, "comment": "true"}
    run_action(checkout, "issue_comment", event(issue={"number": 7}), **options)
    assert api.comments == []
    run_action(checkout, "issue_comment", event(issue={"number": 7, "pull_request": {}}), **options)
    assert len(api.comments) == 1


def test_rate_limits_are_waited_out_as_github_asks(api, waits):
    reset = {"X-RateLimit-Remaining": 0, "X-RateLimit-Reset": int(time.time()) + 50}
    api.faults["GET"] = [(403, {}, b'{"message": "secondary rate limit"}')]
    api.faults["POST"] = [(429, {"Retry-After": 7}, b"{}"), (403, reset, b"{}")]
    send(api, "text")
    assert waits[:2] == [60, 7] and 0 < waits[2] <= 50 and len(api.comments) == 1


@pytest.mark.parametrize(
    ("fault", "said"), [((429, {"Retry-After": 3600}, b""), "rate limit"), ((502, {}, b""), "502")]
)
def test_a_long_wait_is_declined_and_a_post_is_never_repeated_blindly(api, waits, fault, said):
    api.faults["POST"] = [fault]
    with pytest.raises(ApiError, match=said):
        send(api, "text")
    assert (waits, api.requests.count("POST")) == ([], 1)


def test_a_next_page_outside_the_api_is_not_followed(api):
    elsewhere = {"Link": f'<{api.url}/elsewhere>; rel="next"'}
    api.faults["GET"] = [(403, {}, b"{}"), (200, elsewhere, b"[]")]
    with pytest.raises(ApiError, match="another server"):
        send(api, "text")
    assert len(api.requests) == 2


def test_no_answer_causes_a_traceback(api, waits):
    bodies = [b"", b"\xff", b"null", b"{}", b"[1]", b'[{"body": 1, "user": []}]', b"[" * 100_000]
    headers = [{}, {"Retry-After": "soon"}, {"X-RateLimit-Remaining": 0}, {"Link": "<"}]
    chance, outcomes = random.Random(1), set()
    for _ in range(40):
        api.faults["GET"] = [
            (
                chance.choice([200, 200, 403, 429, 500]),
                chance.choice(headers),
                chance.choice(bodies),
            )
            for _ in range(2)
        ]
        try:
            send(api, "text")
            outcomes.add("sent")
        except ApiError:
            outcomes.add("declined")
    assert outcomes == {"sent", "declined"}


def test_a_huge_change_gets_one_bounded_comment_or_a_warning_and_the_same_exit_code(origin, api):
    origin.commit("more", {f"{n}.out": "old\n" for n in range(150)})
    origin.git("switch", "--quiet", "--create", "topic")
    origin.commit("rewrite", {f"{n}.out": f"new{n} {'x' * 150}\n" * 60 for n in range(150)})
    merge, payload = origin.open_pull_request("topic")
    checkout = origin.checkout(merge)
    options = {"code": 1, "env": {"GITHUB_API_URL": api.base}, "comment": "true", "guard": "*.out"}
    run = run_action(checkout, "pull_request", payload, **options)
    (comment,) = api.comments
    assert "did not fit" in comment["body"] and "did not fit" not in run.summary
    assert len(run.summary.encode()) < 1024 * 1024
    api.comments, api.writable = [], False
    warning = run_action(checkout, "pull_request", payload, **options).annotations[-1]
    assert warning.name == "warning" and "pull-requests: write" in warning.message


def test_a_pull_request_that_only_adds_shows_its_values_everywhere(api, origin):
    origin.commit("files", {"a.out": "1\n"})
    origin.git("switch", "--quiet", "--create", "topic")
    origin.commit("add", {"b.out": "total 66607\n"})
    merge, payload = origin.open_pull_request("topic")
    inputs = {"comment": "true", "html": "true", "only": "markers", "guard": "*.out"}
    env = {"GITHUB_API_URL": api.base}
    run = run_action(origin.checkout(merge), "pull_request", payload, env=env, **inputs)
    with open(run.outputs["html"], encoding="utf-8") as page:
        shown = [run.summary, api.comments[0]["body"], page.read()]
    assert all("total 66607" in text for text in shown) and run.outputs["notices"] == "0"
