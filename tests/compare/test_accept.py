"""`compare --accept`, from the first run to the review and `prune`."""

import json
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from golden_hooks.compare.accepted_file import (
    Acceptance,
    AcceptedCase,
    Binding,
    DamagedAcceptance,
    as_delta,
    parse_acceptance,
    stored_diff,
)
from golden_hooks.diff.delta import Delta
from tests.compare.project import RANDOM, USUAL, classes, finding, script
from tests.ledger.builder import github_token

ACCEPT = ("--accept", "--reason", "VAT rises")
FROM_MAIN = ("--reference", "main", *USUAL[2:])
CASE = AcceptedCase(Binding("in/é", "1", "2", "3"), "in/é", "v1", ("stdout",), ("-a", "+b"), 0)
SAMPLE = Acceptance("Preis geändert", "prog", ("c",), (CASE,))


def files(project):
    return sorted((project / ".golden/.accepted").glob("*"))


def test_the_offered_command_accepts_only_the_output_that_was_shown(project):
    project.behaviours(b=("echo 119", "echo 121"))
    (shown,) = re.findall(r"--as-shown \w+", project.cli("compare", *FROM_MAIN, code=1).stdout)
    project.compare(*ACCEPT, "--as-shown=0123456789", usual=FROM_MAIN, code=1)
    assert not files(project)
    project.compare(*ACCEPT, *shown.split(), usual=FROM_MAIN, code=0)
    project.behaviours(b=("echo 119", "echo 666"))
    project.compare(*ACCEPT, *shown.split(), usual=FROM_MAIN, code=1)


def test_an_accepted_difference_passes_is_reviewed_once_and_is_pruned(project):
    project.behaviours(b=("echo 119", "echo 121"))
    project.git("switch", "-qc", "topic")
    offer = project.cli("compare", *FROM_MAIN, code=1).stdout
    assert "--accept --reason 'WHY IT CHANGED'" in offer
    result = project.compare(*ACCEPT, usual=FROM_MAIN, code=0)
    assert classes(result) == {"a": "same", "b": "accepted"}
    project.git("commit", "-qam", "vat")
    (file,) = files(project)
    assert file.stat().st_size < 1000
    project.compare(usual=FROM_MAIN, code=0)

    (shown,) = project.verify("--base", "main", "--all").findings()
    assert (shown["rule"], shown["reason"]) == ("accepted-difference", "VAT rises")
    assert shown["case"] == "corpus/b" and "-119" in shown["diff"] and "+121" in shown["diff"]

    project.git("branch", "-f", "main")
    file.write_text(json.dumps(json.loads(file.read_text()), sort_keys=True))
    assert project.verify().findings() == []
    project.commit("back", {"prog.sh": script(b="echo 119")})
    project.git("branch", "-f", "main")
    project.write("prog.sh", script(b="echo 121"))
    project.compare(usual=FROM_MAIN, code=1)
    assert "1 file of accepted differences" in project.cli("prune").stdout
    assert files(project) == []


def test_any_other_output_or_input_fails_again(project):
    project.behaviours(b=("echo 119", "echo 121"))
    project.compare(*ACCEPT, "--inherit-env", code=0)
    for other in ("echo 122", "echo 121; echo oops >&2", "echo 121; : > new"):
        project.write("prog.sh", script(b=other))
        result = project.compare("--inherit-env", code=1)
        assert "another difference" in finding(result, "b")["message"]
    project.write("prog.sh", script(b="echo 121"))
    project.write("corpus/b", "b\nmore\n")
    project.compare("--inherit-env", code=1)


def test_noise_may_vary_and_a_steady_word_under_its_mask_may_not(project):
    def version(total, line):
        return f"echo id {RANDOM} total {total}; echo {line}"

    flags = ("--mask", "id .*", "--why", "random", "--inherit-env")
    project.versions(version(5, "old"), version(5, "new"))
    result = project.compare(*ACCEPT, "--inherit-env", code=1)
    assert "add a mask" in finding(result, "a")["message"] and files(project) == []
    project.compare(*ACCEPT, *flags, code=0)
    project.compare(*flags, code=0)
    project.write("prog.sh", version(6, "new"))
    project.compare(*flags, code=1)
    assert "total 6" in finding(project.compare(*ACCEPT, *flags, code=0), "a")["diff"]
    assert len(files(project)) == 1
    project.write("prog.sh", version(7, "new"))
    project.compare(*flags, code=1)


def test_one_more_masked_line_is_stored_masked(project):
    project.versions(f"echo id-{RANDOM}", f"echo id-{RANDOM}; echo id-{RANDOM}")
    flags = ("--mask", r"id-\w+", "--why", "random", "--inherit-env")
    project.compare(*ACCEPT, *flags, code=0)
    assert "id-" not in project.verify().findings()[0]["diff"].replace("id-\\w", "")
    project.compare(*flags, code=0)


def test_what_varies_or_fails_its_control_is_not_accepted(project):
    project.behaviours(b=(":", f"echo {RANDOM}"), c=(":", "exit 3"))
    result = project.compare(*ACCEPT, "--inherit-env", "--control", "corpus/c", code=1)
    assert files(project) == [] and classes(result)["c"] == "mismatch"
    result = project.compare(*ACCEPT, "--inherit-env", code=1)
    assert classes(result) == {"a": "same", "b": "mismatch", "c": "accepted"}
    assert "the candidate varies in stdout" in finding(result, "b")["message"]


def test_two_releases_are_compared_with_the_work_trees_acceptances(project):
    old = project.behaviours(b=(":", "echo 1"), c=(":", "echo 2"))
    usual = ("--reference", old, "--candidate", project.commit(), "--inherit-env", *USUAL[2:])
    project.compare("--accept", "--reason", "first", "--case", "corpus/b", usual=usual, code=0)
    project.compare("--accept", "--reason", "second", usual=usual, code=0)
    project.compare("--accept", "--reason", "better", "--case", "corpus/c", usual=usual, code=0)
    reasons = {f["case"]: f["reason"] for f in project.verify("--staged").findings()}
    assert reasons == {"corpus/b": "first", "corpus/c": "better"}
    project.compare(usual=usual, code=0)


def test_credentials_are_not_stored_and_still_bind(project):
    token, env = github_token(), {"DB_PASSWORD": "hunter2-hunter2"}
    project.versions("echo old", f"echo {token} $DB_PASSWORD")
    project.compare("--accept", "--reason", f"for {token}", "--inherit-env", code=0, env=env)
    (file,) = files(project)
    assert not any(
        it[4:].lower() in f"{file}{file.read_text()}".lower() for it in (token, "hunter2-h")
    )
    project.compare("--inherit-env", code=1, env={"DB_PASSWORD": "another-password"})


def test_a_damaged_file_is_a_clear_error_and_stays(project):
    project.versions("echo old", "echo new")
    assert "needs a reason" in project.refuses("compare", *USUAL, "--accept")
    assert "placeholder" in project.refuses("compare", *USUAL, *ACCEPT[:2], "WHY IT CHANGED")
    project.compare(*ACCEPT, "--inherit-env", code=0)
    (file,) = files(project)
    text = file.read_text()
    for damaged, fault in ((text.replace("+new", "+odd"), "edited"), (text[:-9], "not valid JSON")):
        file.write_text(damaged)
        said = project.refuses("compare", *USUAL, *ACCEPT)
        assert file.name in said and fault in said and "restore it" in said
        (error,) = project.verify(code=1).findings()
        assert error["rule"] == "accepted-damaged" and fault in error["message"]


def test_a_coding_agent_is_told_to_ask_and_is_named_in_the_review(project):
    project.versions("echo old", "echo new")
    flags, env = (*USUAL, "--inherit-env"), {"AI_AGENT": "robot"}
    assert "stop and ask" in project.cli("compare", *flags, code=1, env=env).stdout
    project.cli("compare", *flags, *ACCEPT, env=env)
    assert project.verify().findings()[0]["agents"] == ["robot"]


def test_no_baseline_is_seen_in_the_folder(project):
    project.versions("echo old", "echo new")
    project.cli("freeze", "one", "--cmd", "echo 1")
    project.compare(*ACCEPT, "--inherit-env", code=0)
    assert project.verify("--all").json["checked"]["baselines"] == 1
    assert ".accepted" not in project.cli("list").output


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_formatter_or_an_editor_voids_nothing(encoding):
    path, data = SAMPLE.file("2030-01-01")
    text = json.dumps(json.loads(data), indent="\t", sort_keys=True).replace("\n", "\r\n")
    assert parse_acceptance(path, text.encode(encoding)) == SAMPLE


@given(st.data())
def test_any_edit_is_refused_with_a_cause(data):
    path, text = SAMPLE.file("2030-01-01")
    document = json.loads(text)
    place = data.draw(st.sampled_from([document, document["cases"][0]]))
    odd = st.sampled_from([None, 2, "", "?", [], [1], [""], [{}], {}])
    place[data.draw(st.sampled_from(sorted(place)))] = data.draw(odd)
    with pytest.raises(DamagedAcceptance):
        parse_acceptance(path, json.dumps(document).encode())


@given(*[st.lists(st.sampled_from([b"a\n", b"b\r\n", b"\xff\n", b"c"]), max_size=5)] * 2)
def test_a_short_stored_diff_gives_back_the_lines_that_differ(old, new):
    delta = Delta(b"".join(old), b"".join(new))
    rows, omitted = stored_diff({"stdout": delta})
    back = as_delta(rows)
    assert omitted == 0 and back.is_same == delta.is_same
    assert len(back.new) - len(back.old) == len(delta.new) - len(delta.old)


def test_a_long_stored_diff_is_small_keeps_the_edit_in_view_and_says_what_it_lacks():
    wide = b"x" * 100_000
    rows, omitted = stored_diff({"stdout": Delta(wide + b"old\n" * 900, wide + b"new\n" * 900)})
    assert len("".join(rows)) < 1000 and omitted == 1800 - 98
    assert rows[0].endswith("xxold")


def test_accepting_anew_replaces_what_the_branch_accepted_but_nothing_merged(project):
    old = project.behaviours(b=("echo 119", "echo 121"), c=("echo 1", "echo 2"))
    usual = ("--reference", old, "--inherit-env", *USUAL[2:])
    project.git("switch", "-qc", "topic")
    project.compare(*ACCEPT, usual=usual, code=0)
    project.commit()
    project.write("prog.sh", script(b="echo 122", c="echo 2"))
    project.compare("--accept", "--reason", "corrected", usual=usual, code=0)
    project.commit()
    shown = sorted((f["case"], f["reason"]) for f in project.verify("--base", "main").findings())
    assert shown == [("corpus/b", "corrected"), ("corpus/c", "VAT rises")]
    project.write("prog.sh", script(b="echo 121", c="echo 2"))
    project.compare(usual=usual, code=1)

    project.git("branch", "-f", "main")
    merged = files(project)
    project.compare(*ACCEPT, usual=usual, code=0)
    assert set(merged) < set(files(project))


def test_comparisons_of_one_command_keep_their_own_acceptances(project):
    project.commit("older", {"prog.sh": script(a="echo older")})
    project.versions(script(a="echo old"), script(a="echo new $MODE"))
    variants = [("--reference", "HEAD~"), ("--reference", "HEAD")]
    variants.append((*variants[-1], "--env", "MODE=fast"))
    for flags in (ACCEPT, ()):
        for variant in variants:
            project.compare(*flags, usual=(*variant, "--inherit-env", *USUAL[2:]), code=0)
