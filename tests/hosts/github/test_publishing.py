"""What leaves the runner by a road on which it masks nothing."""

from pathlib import Path

from golden_hooks.diff.delta import Delta
from golden_hooks.findings import Finding, Report
from golden_hooks.report.redaction import redacted
from golden_hooks.report.verdict import Verdict
from golden_hooks.secrets.redaction import Redactor
from tests.hosts.github.support import propose, report, run_action
from tests.report.pictures import png
from tests.report.support import baseline

# Only the runner knows that NICKNAME is a secret.
SECRETS = {"DB_PASSWORD": "Tr0ub4dor-and-3", "NICKNAME": "plain-looking"}


def test_fresh_output_stays_out_of_the_comment_and_known_secrets_out_of_files(origin, api):
    say = "echo $DB_PASSWORD $NICKNAME"
    files = baseline("drifts", "old\n", say) | baseline("fails", "", f"{say} >&2; exit 3")
    files |= baseline("absent", "", f"{say} >&2; exit 127")
    files |= baseline("refused", "x\n", "echo x", invariants=[f"{say}; false"])
    propose(origin, files | report(*"abcXefg"))
    merge, payload = origin.open_pull_request("topic")
    env = SECRETS | {"GITHUB_API_URL": api.base, "GITHUB_RUN_ID": "5"}
    env["GITHUB_SERVER_URL"] = "https://github.example"
    inputs = {"comment": "true", "html": "true"}
    run = run_action(origin.checkout(merge), "pull_request", payload, code=1, env=env, **inputs)

    assert run.summary.count(SECRETS["NICKNAME"]) >= 4
    (comment,) = (found["body"] for found in api.comments)
    assert not any(secret in comment for secret in SECRETS.values())
    assert all(name in comment for name in ("drifts", "fails", "absent", "refused", "from 0 to 3"))
    assert "│ X" in comment and "(<https://github.example/o/r/actions/runs/5>)" in comment
    for output in ("report", "html"):
        text = Path(run.outputs[output]).read_text("utf-8")
        assert "Tr0ub4dor" not in text and "REDACTED" in text and "plain-looking" in text


def test_redaction_hides_no_rewrite_without_saying_so():
    delta = Delta(b"password: swordfish\n", b"password: Tr0ub4dor\n")
    rules = ("unmarked-update", "baseline-drift")
    findings = tuple(Finding.of(rule, f"{rule}.txt", "differs", delta=delta) for rule in rules)
    result = redacted(Verdict(Report(findings)), Redactor.of_values()).report
    assert [finding.delta for finding in result.findings] == [delta, None]
    assert "only in a redacted credential" in result.findings[1].message
    known = redacted(Verdict(Report(findings)), Redactor.of_values(["swordfish", "Tr0ub4dor"]))
    assert "in unmarked-update.txt, all that differs is redacted" in known.report.notes[0]


def test_each_run_of_the_action_has_a_page_of_its_own_and_only_on_request(origin):
    def page(**inputs):
        run = run_action(origin, "schedule", {}, env={"GITHUB_JOB": "golden"}, **inputs)
        return Path(run.outputs["html"]).name

    assert page() == ""
    first, second = page(html="true", shard="1/2"), page(html="true", shard="1/2")
    assert first != second and first.startswith("golden-hooks-golden-1of2-")


def test_the_patch_is_kept_on_request_and_the_summary_names_it(origin):
    origin.write_baseline("total", "1\n", "echo 2")
    origin.commit("drift")
    assert run_action(origin, "schedule", {}, code=1).outputs["patch"] == ""
    run = run_action(origin, "schedule", {}, code=1, patch="true")
    assert Path(run.outputs["patch"]).name in run.summary.replace("\\", "")
    origin.git("apply", run.outputs["patch"])
    assert origin.read(".golden/total/output.txt") == "2\n"


def test_images_are_linked_from_both_commits_under_the_name_that_each_has(origin):
    old, new = png(), png(patch=(0, 0, 9, 9))
    base = origin.commit("pictures", {"shots/cart.png": old, "shots/home.png": new})
    origin.git("switch", "--quiet", "--create", "topic")
    origin.git("mv", "shots/home.png", "shots/start.png")
    origin.write("shots/start.png", png(patch=(5, 5, 20, 20)))
    origin.write("shots/cart.png", png(patch=(1, 1, 30, 30)))
    origin.cli("approve", "--all", "--guard", "shots/*", "--reason", "new look")
    origin.commit("new look")
    origin.git("switch", "--quiet", "main")
    merge, payload = origin.open_pull_request("topic")
    env = {"GITHUB_SERVER_URL": "https://github.example"}
    run = run_action(origin.checkout(merge), "pull_request", payload, env=env, guard="shots/*")
    home = "https://github.example/o/r/blob"
    for before, after in (("cart", "cart"), ("home", "start")):
        assert (
            f"| ![before]({home}/{base}/shots/{before}.png?raw=true) "
            f"| ![after]({home}/{merge}/shots/{after}.png?raw=true) |"
        ) in run.summary
