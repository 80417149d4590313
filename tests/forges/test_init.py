"""What `init --ci gitea` writes, on a real Gitea."""

import re

from golden_hooks.setup.codeowners import ANY_MARKER, CodeOwners, pattern_for
from tests.forges.gitea import URL, eventually
from tests.forges.runner import Runner, set_up_main
from tests.report.pictures import png


def asked(hosted, number):
    reviewers = hosted.api("owner", "GET", f"/pulls/{number}")["requested_reviewers"]
    return sorted(f"@{user['login']}" for user in reviewers or ())


def test_the_job_reports_in_a_comment_and_the_code_owner_holds_the_merge(hosted, tmp_path):
    dev, runner = hosted.clone(tmp_path / "dev"), Runner(hosted, tmp_path)
    dev.write("logo.golden", png((8, 8)))
    set_up_main(dev, "--owners", "@owner")
    rule = {"rule_name": "main", "block_on_official_review_requests": True}
    hosted.api("owner", "POST", "/branch_protections", rule)

    dev.write("logo.golden", png((8, 8), patch=(0, 0, 4, 4)))
    dev.cli("approve", "logo.golden", "--reason", "A new logo")
    dev.commit("logo")
    dev.git("push", "--quiet", "origin", "main:logo")
    number = hosted.open_pull_request("logo")["number"]
    assert (run := runner.run_next("pull_request")).code == 0, run.log
    (report,) = hosted.comments(number)
    assert "A new logo" in report and "`@owner` must approve" in report
    picture = re.search(rf"!\[after\]\({URL}(\S+)\)", report)[1]
    status, served = hosted.gitea.request("GET", picture)
    assert (status, served[1:4]) == (200, "PNG")

    assert eventually(lambda: asked(hosted, number)) == ["@owner"]
    assert "official review requests" in hosted.merge(number)
    hosted.api("owner", "POST", f"/pulls/{number}/reviews", {"event": "APPROVED"})
    assert hosted.merge(number) == ""


def test_codeowners_is_read_as_gitea_reads_it(hosted, tmp_path):
    odd = "c++ (old)/#[1]\\.txt"
    text = f"""\
/.golden/ @owner
*.json stranger # @owner
!.*[.](json|txt) @owner nobody@example.invalid
{pattern_for("gitea", odd)} @owner
[ @stranger
"""
    dev, owners = hosted.clone(tmp_path), CodeOwners("gitea", text)
    hosted.api("owner", "PUT", "/collaborators/stranger", {"permission": "read"})
    start = dev.commit("start", {"docs/CODEOWNERS": text})
    dev.git("push", "--quiet", "origin", "main")
    for branch, path in enumerate((ANY_MARKER, odd, "a.py")):
        dev.git("reset", "--quiet", "--hard", start)
        dev.commit("add", {path: ""})
        dev.git("push", "--quiet", "origin", f"main:b{branch}")
        number = hosted.open_pull_request(f"b{branch}")["number"]
        assert asked(hosted, number) == [owners.approvers(path)]
