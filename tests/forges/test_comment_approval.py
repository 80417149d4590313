"""`/golden approve` on a real Gitea, with the workflows that `init` writes."""

from tests.forges.runner import Runner, set_up_main

STATUS = "golden-hooks / verify (pull_request)"


def test_a_refused_pull_request_is_approved_entry_by_entry_and_then_merged(hosted, tmp_path):
    dev, runner = hosted.clone(tmp_path / "dev"), Runner(hosted, tmp_path)
    dev.write("total.golden", "119\n")
    dev.write("label.golden", "Tax\n")
    set_up_main(dev, "--comment-approvals")
    hosted.require_status(STATUS)
    proposed = dev.commit("VAT", {"total.golden": "121\n", "label.golden": "VAT\n"})
    dev.git("push", "--quiet", "origin", "main:vat")
    ids = {one["path"]: one["id"] for one in dev.verify("--base", "origin/main", code=1).findings()}
    number = hosted.open_pull_request("vat")["number"]

    def answer(user, path, reason):
        hosted.comment(number, user, f"/golden approve {ids[path]} {reason}")
        assert (run := runner.run_next("issue_comment")).code == 0, run.log
        return hosted.comments(number)[-1]

    assert runner.run_next("pull_request").code == 1
    assert f"/golden approve {' '.join(ids.values())} " in hosted.comments(number)[0]
    assert "write access" in answer("stranger", "total.golden", "Trust me")
    assert hosted.tip("vat") == proposed

    assert "Close and reopen" in answer("dev", "total.golden", "VAT rises")
    for state in ("closed", "open"):
        hosted.api("dev", "PATCH", f"/pulls/{number}", {"state": state})
    assert runner.run_next("pull_request").code == 1
    assert "VAT rises" in (report := hosted.comments(number)[0]) and "asked for by dev" in report
    assert "status checks" in hosted.merge(number)

    secret = {"data": hosted.gitea.tokens["owner"]}
    hosted.api("owner", "PUT", "/actions/secrets/GOLDEN_HOOKS_TOKEN", secret)
    assert "Approved 1 change" in answer("owner", "label.golden", "It has a new name")
    assert runner.run_next("pull_request").code == 0
    assert hosted.merge(number) == ""
