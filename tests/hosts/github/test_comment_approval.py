"""`/golden approve`: real git over HTTP, and the mock of GitHub's API."""

import json
import re

import pytest

from golden_hooks.common.errors import UsageError
from golden_hooks.hosts.github.approval.command import is_command, parse_command
from tests.hosts.github import description
from tests.hosts.github.act import Act
from tests.hosts.github.servers import PUSH_TOKEN, GitHub, serving
from tests.hosts.github.support import TOKEN, Origin, run_action
from tests.programs import installed, program
from tests.support import Folder, baseline_files

A, B = "0123456789", "abcdef0123"
WORKFLOW = ".github/workflows/golden-hooks-approve.yml"


@pytest.mark.parametrize(
    ("comment", "ids", "reason"),
    [
        (f"/golden approve {A} VAT rises", [A], "VAT rises"),
        (f"/Golden  approve `{A}`, {B.upper()}: 21% now\r\n", [A, B], "21% now"),
        (f"/golden approve {A}\r\n{B}\r\n\r\ntwo\r\nlines\r\n\r\n-- \r\nAda", [A, B], "two\nlines"),
        (f"/golden approve {A} added VAT\n> /golden approve {B} no", [A], "added VAT"),
        (f"/golden approve [{A}] and `[{B}]` VAT and tax", [A, B], "VAT and tax"),
        (f"/golden approve {A} 20260101 is the new date", [A], "20260101 is the new date"),
    ],
)
def test_a_command_is_read_as_people_type_it(comment, ids, reason):
    assert is_command(comment) and parse_command(comment) == (tuple(ids), reason)


@pytest.mark.parametrize(
    ("words", "said"),
    [
        (f"aprove {A} why", "the only command"),
        ("approve everything please", "names no id"),
        (f"approve {A}", "a reason must"),
        (f"approve {A} WHY IT CHANGED", "a reason must"),
        (f"approve {A}\n> a quotation", "a reason must"),
        (f"approve {A} and {B}", "a reason must"),
        (f"approve {A}\n\n{B} is wrong, please fix it", "may be an id to approve"),
        (f"approve {A}\n{B}: not this one", "may be an id to approve"),
        (f"approve {A} VAT\n/golden approve {B} a new name", "takes one command"),
        (f"approve {A} {B[:-1]} why", "is not an id"),
        (f"approve {A} --base origin/main --reason why", "no options"),
    ],
)
def test_a_mistyped_command_is_explained(words, said):
    with pytest.raises(UsageError, match=said):
        parse_command(f"/golden {words}")


@pytest.mark.parametrize("opening", ["> ", "```\n", "`", "    ", "Try ", "Do not write\n"])
def test_quoted_text_is_no_command(opening):
    assert not is_command(f"{opening}/golden approve {A} why")


class PullRequest:
    """The branch `topic` rewrites two files, and has a command that must never be run."""

    def __init__(self, path):
        self.origin = origin = Origin.create(path / "o/r.git")
        origin.git("config", "http.receivepack", "true")
        origin.git("config", "uploadpack.allowFilter", "true")
        self.temp, self.trace = Folder(path / "temp"), path / "ran"
        files = {"a.golden": "119\n", "b.golden": "old\n", "README": "x\n"}
        origin.commit("start", {".golden/config.toml": "[guard]\n", **files})
        origin.git("switch", "--quiet", "--create", "topic")
        spy = baseline_files("spy", "x\n", f"touch {self.trace}; echo x")
        origin.commit("topic", {"a.golden": "121\n", "b.golden": "new\n", **spy})
        origin.git("switch", "--quiet", "main")
        origin.commit("meanwhile", {"README": "y\n"})
        self.ids = {found["path"]: found["id"] for found in self.findings()}

    @property
    def head(self):
        return self.origin.git("rev-parse", "topic")

    def findings(self):
        options = ("--only", "markers", "--base", "main", "--head", "topic")
        return self.origin.verify(*options, code=None).findings()

    def described(self, **changes):
        head = {"ref": "topic", "sha": self.head, "repo": {"id": 1}}
        base = {"ref": "main", "repo": {"id": 1}}
        return {"state": changes.pop("state", "open"), "head": head | changes, "base": base}

    def comment(self, github, body, *, user="dev", code=0, push_token="", pull=None, **changes):
        """Run the Action's step for a new comment. Returns the answer, if there is one."""
        github.pull, github.comments = pull or self.described(), []
        event = comment_event(body, user) | changes
        job = {
            "GITHUB_EVENT_NAME": "issue_comment",
            "GITHUB_EVENT_PATH": self.temp.write("event.json", json.dumps(event)),
            "GITHUB_REPOSITORY": "o/r",
            "GITHUB_SERVER_URL": github.url,
            "GITHUB_API_URL": github.base,
            "GOLDEN_HOOKS_ACTION_TOKEN": TOKEN,
            "GOLDEN_HOOKS_ACTION_PUSH_TOKEN": push_token,
        }
        step = ("warm-python", "-I", "-m", "golden_hooks.hosts.github", "approve")
        assert self.temp.run(*step, env=job, code=code).stderr == ""
        return "".join(comment["body"] for comment in github.comments)


def comment_event(body, user):
    author = {"login": user, "type": "Bot" if user.endswith("[bot]") else "User"}
    issue = {"number": 7, "pull_request": {"url": "https://github.example/pulls/7"}}
    return {"action": "created", "issue": issue, "comment": {"body": body, "user": author}}


@pytest.fixture
def pull(tmp_path):
    return PullRequest(tmp_path)


@pytest.fixture
def github(tmp_path):
    with serving(GitHub(tmp_path)) as github:
        yield github


def test_a_writer_approves_one_change_of_two_and_the_reason_stays_text(pull, github):
    reason, judged = f'[skip ci] $(touch {pull.trace}) "é" @all\n::error::Fixes #1', pull.head
    answer = pull.comment(github, f"/golden approve {pull.ids['a.golden']} {reason}")
    assert pull.head in answer and "Still refused: 1 change" in answer and "reopen" in answer
    parent, message = pull.origin.git("log", "-1", "--format=%P%n%B", "topic").split("\n", 1)
    assert (parent, message) == (judged, "Approve 1 golden change\n\nRequested-by: dev")
    (added,) = pull.origin.git("diff", "--name-only", judged, "topic").split("\n")
    assert added.startswith(".golden/.updates/")
    refused, approved = pull.findings()
    assert (refused["path"], refused["rule"]) == ("b.golden", "unmarked-update")
    assert (approved["reason"], approved["requesters"]) == (reason, ["dev"])

    both = f"/golden approve {' '.join(pull.ids.values())} intended"
    answer = pull.comment(github, both, push_token=PUSH_TOKEN)
    assert "Approved 1 change" in answer and "refused" not in answer and "reopen" not in answer
    assert github.git.pushers == [TOKEN, PUSH_TOKEN]
    assert {found["rule"] for found in pull.findings()} == {"marked-update"}
    assert "no further marker" in pull.comment(github, both)
    assert not pull.trace.exists()
    pull.origin.git("switch", "--quiet", "topic")
    assert "asked for by dev" in pull.origin.cli("log", "a.golden").stdout


def test_each_refusal_is_answered_and_commits_nothing(pull, github):
    command, refs = f"/golden approve {pull.ids['a.golden']} why", pull.origin.git("show-ref")
    main = pull.origin.git("rev-parse", "main")
    for said, case in {
        "write access": {"user": "stranger"},
        "a bot cannot": {"user": "helper[bot]"},
        "is closed": {"pull": pull.described(state="closed")},
        "to a fork": {"pull": pull.described(repo={"id": 2})},
        "branch moved": {"pull": pull.described(sha=main)},
        "is a main line": {"pull": pull.described(ref="main", sha=main)},
    }.items():
        answer = pull.comment(github, command, **case)
        assert answer.startswith("Nothing was approved") and said in answer
    assert pull.comment(github, command, action="edited") == ""
    assert pull.comment(github, f"> {command}") == ""
    assert "the push was refused" in pull.comment(github, command, push_token="wrong", code=2)
    assert pull.origin.git("show-ref") == refs

    pull.origin.git("switch", "--quiet", "topic")
    changed = pull.origin.commit("again", {"a.golden": "666\n"})
    pull.origin.git("switch", "--quiet", "main")
    answer = pull.comment(github, f"/golden approve {' '.join(pull.ids.values())} why")
    assert f"no change has the id {pull.ids['a.golden']};" in answer and pull.head == changed


def test_the_id_of_the_test_merge_works_when_the_base_edited_the_file_too(pull, github):
    origin, lines = pull.origin, [f"line {number}\n" for number in range(20)]
    origin.commit("long", {"long.golden": "".join(lines)})
    origin.git("switch", "--quiet", "--force-create", "topic")
    origin.commit("ours", {"long.golden": "".join(["ours\n", *lines[1:]])})
    origin.git("switch", "--quiet", "main")
    origin.commit("theirs", {"long.golden": "".join([*lines[:-1], "theirs\n"])})

    def in_the_merge(code):
        merge, _ = origin.open_pull_request("topic")
        return origin.verify("--from", "main", "--head", merge, code=code).findings()

    (refused,) = in_the_merge(code=1)
    assert "Approved 1 change" in pull.comment(github, f"/golden approve {refused['id']} why")
    assert [found["reason"] for found in in_the_merge(code=0)] == ["why"]


def test_the_summary_offers_the_comment_only_where_it_works(pull, github):
    def offered(head_home):
        merge, event = pull.origin.open_pull_request("topic")
        for side, home in (("base", 1), ("head", head_home)):
            event["pull_request"][side]["repo"] = {"id": home}
        run = run_action(pull.origin.checkout(merge), "pull_request", event, code=1, only="markers")
        return re.findall("(?m)^/golden .*", run.summary)

    assert offered(head_home=1) == []
    pull.origin.commit("workflow", {WORKFLOW: ""})
    assert offered(head_home=2) == []
    (command,) = offered(head_home=1)
    assert "Approved 2 changes" in pull.comment(github, command.replace("WHY IT CHANGED", "why"))


def test_a_branch_that_is_rewound_just_before_the_push_stays_so(pull, github):
    earlier = pull.origin.git("rev-parse", "topic~")
    github.git.before_push = lambda: pull.origin.git("update-ref", "refs/heads/topic", earlier)
    assert "branch moved" in pull.comment(github, f"/golden approve {pull.ids['a.golden']} why")
    assert pull.head == earlier


def test_the_workflow_that_init_writes_approves_under_act(pull, tmp_path):
    act, origin = Act(tmp_path), pull.origin
    origin.cli("init", "--comment-approvals")
    origin.cli("init", "--source", "https://github.com/example/golden-hooks", "--rev", "v1")
    origin.run(program("actionlint"), WORKFLOW)
    text = origin.read(WORKFLOW).replace("with:\n", f"with:\n          python: {act.python}\n")
    origin.write(WORKFLOW, text)
    judged = pull.head
    for user, said in (("stranger", "write access"), ("dev", "Approved 1 change")):
        assert pull.head == judged
        event = comment_event(f"/golden approve {pull.ids['b.golden']} New wording", user)
        act.scratch.write("pull.json", json.dumps(pull.described()))
        run = act.run(origin, "issue_comment", event)
        assert run.code == 0 and said in run.comments[0]["body"], run.log
    assert [found.get("reason") for found in pull.findings()] == [None, "New wording"]


def test_the_description_accepts_our_event_and_would_notice_an_invented_field():
    installed("schemas/github-api.json")
    event = comment_event("text", "dev")
    assert description.faults_of_event("issue-comment-created", event) == []
    event["comment"]["user"]["can_write"] = True
    assert description.faults_of_event("issue-comment-created", event)
    path = "/repos/o/r/issues/7/comments"
    assert description.faults_of_call("POST", path, {"text": "x"}, 201, {})
    assert description.faults_of_call("POST", path, {"body": "x"}, 201, {"id": "1"})
    assert description.faults_of_call("PUT", path, None, 200, {})
