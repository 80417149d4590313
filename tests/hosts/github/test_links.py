"""Approving by link on GitHub: the editor is not run, so these commit what it would."""

from tests.guard.project import CONFIG, GUARD, numbered
from tests.hosts.github.act import Act
from tests.hosts.github.support import propose, push, report, run_action
from tests.hosts.github.test_under_act import add_workflow
from tests.report.links import REASON, followed, links_in, opened

FORK = {"html_url": "https://github.example/stranger/r", "fork": True}


def commit_on_topic(origin, files):
    origin.git("switch", "--quiet", "topic")
    origin.commit("Create the marker", files)


def test_under_act_the_link_of_the_summary_and_the_comment_turns_the_check_green(origin, tmp_path):
    act = Act(tmp_path)
    add_workflow(origin, act)
    origin.commit("guard", {"a.golden": "119\n", CONFIG: GUARD})
    propose(origin, {"a.golden": "121\n"})
    origin.pad(3)

    def run():
        merge, payload = origin.open_pull_request("topic")
        payload["pull_request"]["head"]["repo"] = {"html_url": "https://github.example/o/r"}
        return act.run(origin.checkout(merge), "pull_request", payload)

    refused = run()
    assert refused.code == 1, refused.log
    link = links_in(refused.summary)["this change"]
    assert opened(link)[0] == "https://github.example/o/r/new/topic"
    assert link in refused.comments[0]["body"] and link in refused.log
    assert "/example/golden-hooks@v1`" in refused.summary
    commit_on_topic(origin, followed(link))
    passed = run()
    assert passed.code == 0, passed.log
    assert "税率" in passed.summary and not links_in(passed.summary)


def test_a_forks_link_holds_when_the_base_has_edited_the_same_value(origin):
    rows = numbered("a")
    origin.commit("guard", {"a.golden": rows, CONFIG: GUARD})
    propose(origin, {"a.golden": rows.replace("line 3\n", "by the fork\n")})
    origin.approve("main moves on", {"a.golden": rows.replace("line 20", "by main")})
    origin.pad(3)

    def run(code):
        merge, payload = origin.open_pull_request("topic")
        payload["pull_request"]["head"]["repo"] = FORK
        checkout = origin.checkout(merge, ("--depth=1", "--filter=blob:none"))
        return run_action(checkout, "pull_request", payload, code=code, only="markers")

    link = links_in(run(1).summary)["this change"]
    assert opened(link)[0] == "https://github.example/stranger/r/new/topic"
    commit_on_topic(origin, followed(link))
    assert [finding["reason"] for finding in run(0).report["findings"]] == [REASON]


def test_a_push_is_offered_a_link_only_while_a_commit_can_still_approve_it(origin):
    before, after = origin.git("rev-parse", "main"), propose(origin, report(*"Xbcdefg"))
    for branch, pages in (("topic", ["https://github.example/o/r/new/topic"]), ("main", [])):
        payload = push(branch, before, after)
        payload["repository"]["html_url"] = "https://github.example/o/r"
        summary = run_action(origin.checkout(after), "push", payload, code=1).summary
        assert [opened(link)[0] for link in links_in(summary).values()] == pages
