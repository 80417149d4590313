import os

import pytest

from tests.hosts.github.servers import PrivateGit, serving
from tests.hosts.github.support import OUTPUT, TOKEN, Origin, event, propose, report, run_action
from tests.report.support import baseline
from tests.support import Folder


def test_a_rewrite_is_annotated_from_a_checkout_of_the_merge_commit_at_depth_one(origin):
    origin.pad(20)
    propose(origin, report(*"abcXefg"))
    merge, payload = origin.open_pull_request("topic")
    checkout = origin.checkout(merge)
    run = run_action(checkout, "pull_request", payload, code=1)
    (error,) = run.annotations
    assert (error.name, error.place) == ("error", (OUTPUT, 4))
    assert "4   -d\n  4 +X\n" in error.message
    change, fork = run.report["findings"][0]["id"], origin.git("merge-base", "main", "topic")
    assert f"\ngolden-hooks approve {change} --base {fork[:12]} --reason" in error.message
    assert (run.outputs["ok"], run.outputs["errors"], run.report["ok"]) == ("false", "1", False)
    assert "failed: 1 error " in run.log
    assert "+   4 │ X" in run.summary
    assert checkout.git("status", "--porcelain", "--ignored") + checkout.git("for-each-ref") == ""
    assert checkout.git("rev-parse", "--is-shallow-repository") == "true"


def test_annotations_land_on_the_head_and_the_bases_own_changes_are_not_blamed(origin):
    stale_base = origin.commit("list", {"list.out": "1\n2\n3\n4\n5\n", "other.out": "x\n"})
    head = propose(origin, {"list.out": "1\n2\n3\n4\nfive\n"})
    origin.commit("main moves on", {"list.out": "new\nnew\n1\n2\n3\n4\n5\n", "other.out": "y\n"})
    merge, payload = origin.open_pull_request("topic", stale_base)
    for commit, judged_line in ((merge, 7), (head, 5)):
        run = run_action(
            origin.checkout(commit), "pull_request", payload, code=1, guard="# ours\n*.out\n"
        )
        assert [found["line"] for found in run.report["findings"]] == [judged_line]
        assert [error.place for error in run.annotations] == [("list.out", 5)]


def test_an_approved_rewrite_is_a_notice_with_its_reason(origin):
    origin.git("switch", "--quiet", "--create", "topic")
    origin.approve("VAT rises", report(*"abcXefg"))
    merge, payload = origin.open_pull_request("topic")
    checkout = origin.checkout(merge)
    run = run_action(checkout, "pull_request", payload)
    assert checkout.git("rev-list", "--count", "HEAD") == "3"
    (notice,) = run.annotations
    assert (notice.name, notice.place) == ("notice", (OUTPUT, 4))
    assert "reason: VAT rises" in notice.message and "**Reason:** VAT rises" in run.summary
    assert (run.outputs["ok"], run.outputs["errors"]) == ("true", "0")


def test_a_clean_merge_with_different_output_is_caught_on_the_merge_result(origin):
    origin.commit("zero", baseline("both", "no\n", "[ -e x -a -e y ] && echo yes || echo no"))
    head = propose(origin, {"x": ""})
    origin.commit("another pull request", {"y": ""})
    merge, payload = origin.open_pull_request("topic")
    run_action(origin.checkout(head), "pull_request", payload)
    run = run_action(origin.checkout(merge), "pull_request", payload, code=1)
    assert [error.place for error in run.annotations] == [(".golden/both/output.txt", 1)]


def test_a_checkout_of_other_code_never_passes_on_its_build(origin):
    origin.commit("app", baseline("app", "119\n", "cat dist") | {".gitignore": "dist\n"})
    propose(origin, {"app.txt": "0\n"})
    _, payload = origin.open_pull_request("topic")
    checkout = origin.checkout("main")
    checkout.write("dist", "119\n")
    (error,) = run_action(checkout, "pull_request", payload, code=2).annotations
    assert "remove `ref` from actions/checkout" in error.message
    run_action(checkout, "pull_request", payload, only="markers,ledger")


@pytest.mark.parametrize("scope", ["all", "changed"])
def test_a_repository_that_guards_nothing_gets_a_warning(tmp_path, scope):
    origin = Origin.create(tmp_path / "origin")
    origin.commit("start", {"notes": "1\n"})
    propose(origin, {"notes": "2\n"})
    merge, payload = origin.open_pull_request("topic")
    run = run_action(origin.checkout(merge), "pull_request", payload, scope=scope)
    (warning,) = run.annotations
    assert warning.name == "warning" and "nothing is guarded" in warning.message
    assert run.outputs["warnings"] == "1" and run.summary.count("nothing is guarded") == 1


def test_thirty_findings_and_no_token_give_ten_annotations_and_a_full_summary(origin):
    origin.commit("more", {f"{n}.out": "old\n" for n in range(30)})
    propose(origin, {f"{n}.out": f"new{n}\n" for n in range(30)})
    merge, payload = origin.open_pull_request("topic")
    run = run_action(
        origin.checkout(merge), "pull_request", payload, code=1, token="", guard="*.out"
    )
    assert len(run.annotations) == 10 and "21 more entries" in run.annotations[-1].message
    assert all(f"│ new{n}\n" in run.summary for n in range(30))


def test_a_revert_deep_in_history_is_fetched_and_recognised(origin):
    update = origin.approve("VAT rises", report(*"abcXefg"))
    origin.remove(".golden/.updates")
    origin.commit("prune the marker")
    origin.pad(20)
    origin.git("switch", "--quiet", "--create", "topic")
    origin.git("revert", "--no-edit", update)
    origin.pad(3)
    merge, payload = origin.open_pull_request("topic")
    assert run_action(origin.checkout(merge), "pull_request", payload).rules == ["reverted-update"]


@pytest.mark.parametrize("name", ["pull_request_target", "workflow_run"])
def test_a_privileged_event_judges_the_forks_code_and_runs_none_of_it(origin, tmp_path, name):
    witness, outside = tmp_path / "ran", Folder(tmp_path).write("outside.txt", "private\n")
    files = report(*"abcXefg") | baseline("runs", "x\n", f"touch {witness}")
    files |= baseline("reads", "x\n", mode="file", file=str(outside), exitCode=None)
    files[".golden/reads/meta.json"] = files[".golden/reads/meta.json"].replace(
        '"cat reads.txt"', "null"
    )
    head = propose(origin, files)
    _, payload = origin.open_pull_request("topic")
    origin.git("branch", "--quiet", "-D", "topic")  # A fork's branch is not in this repository.
    if name == "workflow_run":
        payload = event(workflow_run={"head_sha": head, "pull_requests": []})
    run = run_action(origin.checkout("main"), name, payload, code=1)
    assert (OUTPUT, 4) in [error.place for error in run.annotations]
    assert not witness.exists() and "private" not in run.log + run.summary
    assert run.report["checked"]["skipped"] >= 2


def test_commands_keep_the_jobs_path_and_see_no_token(origin, tmp_path):
    seen = tmp_path / "seen"
    propose(origin, baseline("spy", "x\n", f"env > {seen}; echo x"))
    merge, payload = origin.open_pull_request("topic")
    job = {"GITHUB_TOKEN": TOKEN, "INPUT_TOKEN": TOKEN}
    run_action(origin.checkout(merge), "pull_request", payload, env=job)
    variables = seen.read_text()
    assert f"\nPATH={os.environ['PATH']}\n" in f"\n{variables}"
    assert not any(word in variables for word in (TOKEN, "GITHUB_OUTPUT", "GOLDEN_HOOKS_ACTION"))


def test_a_private_repository_is_deepened_with_one_header_and_none_is_left_behind(origin):
    propose(origin, report(*"abcXefg"))
    merge, payload = origin.open_pull_request("topic")
    with serving(PrivateGit(origin.path.parent)) as server:
        env = {"GITHUB_SERVER_URL": server.url}
        bare, persisted = origin.checkout(merge), origin.checkout(merge)
        for checkout in (bare, persisted):
            checkout.git("remote", "set-url", "origin", f"{server.url}/origin")
        refused = run_action(bare, "pull_request", payload, code=2, env=env, token="")
        assert "contents: read" in refused.annotations[0].message
        config = bare.read(".git/config")
        run_action(bare, "pull_request", payload, code=1, env=env)
        assert bare.read(".git/config") == config
        header = f"AUTHORIZATION: {server.HEADER}"
        persisted.git("config", f"http.{server.url}/.extraheader", header)
        run_action(persisted, "pull_request", payload, code=1, env=env)


def test_inputs_narrow_the_work_and_name_the_checkout(origin, tmp_path):
    origin.commit("stale", baseline("stale", "x\n", "echo y", inputs=["stale.txt"]))
    propose(origin, {"README": "words\n"})
    merge, payload = origin.open_pull_request("topic")
    workspace = Folder(tmp_path / "workspace")
    origin.checkout(merge).path.rename(workspace / "code")

    def run(code, **inputs):
        return run_action(
            workspace, "pull_request", payload, code=code, working_directory="code", **inputs
        )

    assert run(1).annotations[0].place == (".golden/stale/output.txt", 1)
    assert run(0, scope="changed").report["checked"]["skipped"] == 1
    assert run(0, only="markers, ledger").report["checked"]["baselines"] == 0
    assert run(0, shard="1/2").report["checked"]["baselines"] == 1


@pytest.mark.parametrize(
    ("inputs", "said"),
    [
        ({"scope": "some"}, "the input scope is 'some'; write all or changed"),
        ({"guard": "*.txt, *.out"}, "'*.txt, *.out' matches no file; write one glob on each line"),
        ({"shard": "3/2"}, "'3/2' is not a shard"),
        ({"working_directory": ".."}, "run actions/checkout first"),
    ],
)
def test_a_bad_input_is_one_annotation_and_no_pass(origin, inputs, said):
    run = run_action(origin, "schedule", {}, code=2, **inputs)
    (error,) = run.annotations
    assert said in error.message and said in run.report["error"]
    assert run.outputs["ok"] == "false" and "could not judge" in run.summary
