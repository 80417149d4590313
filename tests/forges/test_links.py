"""Approving by link on a real Gitea, in a real browser, with the job's status required."""

import re

from tests.forges.runner import Runner, set_up_main
from tests.report.links import REASON


def commit_in_editor(page):
    page.wait_for_selector(".monaco-editor .view-line").click()
    page.keyboard.press("Control+Home")
    page.keyboard.press("Shift+End")
    page.keyboard.type(REASON)
    if not page.input_value("#file-name"):
        page.fill("#file-name", "why")
    with page.expect_navigation():
        page.click("#commit-button")


def test_a_refused_pull_request_is_merged_once_its_link_is_followed(hosted, signed_in, tmp_path):
    dev, runner = hosted.clone(tmp_path / "dev"), Runner(hosted, tmp_path)
    dev.write("branch.golden", "119\n")
    dev.write("fork.golden", "119\n")
    set_up_main(dev)
    hosted.require_status("golden-hooks / verify (pull_request)")
    # A stranger's first job would wait for a maintainer to let it run.
    fork, page = hosted.fork("dev").clone(tmp_path / "fork"), signed_in("dev")
    for name, clone, head in (("branch", dev, "fix/vat"), ("fork", fork, "dev:main")):
        clone.commit("Raise VAT", {f"{name}.golden": "121\n"})
        clone.git("push", "origin", f"HEAD:{head.rpartition(':')[2]}")
        number = hosted.open_pull_request(head)["number"]
        refused = runner.run_next("pull_request")
        assert refused.code == 1, refused.log
        assert "status checks" in hosted.merge(number)

        if clone is dev:
            page.goto(f"{hosted.url}/pulls/{number}")
            page.get_by_role("link", name="Approve this change").click()
        else:  # A fork's job may not comment, so its author finds the link in the log.
            page.goto(re.search(r"http\S+/dev/\w+/_new/main\S+", refused.log)[0])
        commit_in_editor(page)
        passed = runner.run_next("pull_request")
        assert passed.code == 0 and 'as "Finance" asked' in passed.log, passed.log
        assert hosted.merge(number) == ""
