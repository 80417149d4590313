import pytest

from tests.baselines.helpers import meta_of, output_of

REASON = ("--reason", "intended")


@pytest.fixture
def pinned(repo):
    repo.write_baseline("log", "id 17 costs 0.002\n", "cat log.txt", note="kept")
    repo.commit(files={"log.txt": "id 17 costs 0.002\n"})
    return repo


def test_a_mask_shows_what_it_hides_and_is_approved(pinned):
    pinned.write("log.txt", "id 18 costs 0.002\n")
    mask = ("--mask", r"(?<=id )\d+", "--why", "random")
    before = meta_of(pinned, "log")
    assert "-id 18 costs" in pinned.cli("amend", "log", *mask, "--dry-run").stdout
    assert meta_of(pinned, "log") == before
    assert "+id <masked> costs" in pinned.cli("amend", "log", *mask, *REASON).stdout
    after = meta_of(pinned, "log")
    assert (after["note"], after["createdAt"]) == ("kept", before["createdAt"])
    pinned.git("add", "log.txt")
    assert pinned.verify("--staged").findings("mask-widened")
    pinned.cli("amend", "log", "--drop-mask", mask[1], *REASON)
    assert output_of(pinned, "log") == b"id 18 costs 0.002\n"
    assert "masks" not in meta_of(pinned, "log")


def test_a_tolerance_shows_what_would_pass_and_keeps_the_stored_numbers(pinned):
    pinned.write("log.txt", "id 17 costs 0.003\n")
    said = pinned.cli("amend", "log", "--atol", "0.01", *REASON).stdout
    assert "+id 17 costs 0.003" in said
    assert "0.002 on line 1 passes from -0.008 to 0.012" in said
    assert "1 of them would even pass as 0" in said
    assert output_of(pinned, "log") == b"id 17 costs 0.002\n"
    pinned.cli("amend", "log", "--rtol", "0.1", *REASON)
    assert [meta_of(pinned, "log")[key] for key in ("atol", "rtol")] == [0.01, 0.1]


def test_an_unrelated_drift_does_not_ride_along(pinned):
    pinned.write("log.txt", "id 17 costs 9\n")
    assert "old settings too" in pinned.refuses("amend", "log", "--timeout", "5", *REASON)
    said = pinned.cli("amend", "log", "--timeout", "5", "--update", *REASON).stdout
    assert "+id 17 costs 9" in said


def test_a_new_command_or_source(pinned):
    pinned.git("mv", "log.txt", "new.txt")
    pinned.cli("amend", "log", "--cmd", "cat new.txt", "--input", "new.txt", *REASON)
    assert "+ID 17" in pinned.cli("amend", "log", "--cmd", "tr a-z A-Z <new.txt", *REASON).stdout
    pinned.cli("amend", "log", "--file", "new.txt", "--drop-input", "new.txt", *REASON)
    assert output_of(pinned, "log") == b"id 17 costs 0.002\n"
    assert pinned.verify("--staged").errors == []


def test_stderr_is_pinned_and_dropped(pinned):
    pinned.cli("amend", "log", "--cmd", "cat log.txt; echo oh >&2", "--stderr", *REASON)
    assert pinned.read(".golden/log/stderr.txt") == "oh\n"
    pinned.cli("amend", "log", "--no-stderr", *REASON)
    assert not (pinned / ".golden/log/stderr.txt").exists()


@pytest.mark.parametrize(
    ("flags", "said"),
    [
        (("--timeout", "5"), "needs a reason"),
        (REASON, "no setting"),
        (("--drop-mask", "typo", *REASON), "matches no stored"),
        (("--input", "nothing/*", *REASON), "matches no file"),
        (("--cmd", "echo a; exit 3", *REASON), "exit code 3"),
        (("--cmd", "true", *REASON), "now empty"),
        (("--invariant", "false", "--force", *REASON), "violated"),
        (("--compare", "json", *REASON), "not usable JSON"),
        (("--each", "*", *REASON), "not a family"),
    ],
)
def test_a_refusal_changes_nothing(pinned, flags, said):
    assert said in pinned.refuses("amend", "log", *flags)


def test_an_oracle_stays_one(pinned):
    pinned.write_baseline("log", "id 17 costs 0.0021\n", "cat log.txt", oracle={"source": "model"})
    pinned.commit()
    pinned.cli("amend", "log", "--atol", "0.001", "--named-mask", "uuid", *REASON)
    assert meta_of(pinned, "log")["oracle"] == {"source": "model"}
    assert "oracle" in pinned.refuses("amend", "log", "--cmd", "echo other", *REASON)


def test_several_baselines_are_amended_together_or_not_at_all(pinned):
    pinned.write_baseline("other", "stale\n", "echo fresh")
    pinned.commit()
    result = pinned.cli("amend", "log", "other", "--serial", *REASON, code=2)
    assert "no baseline was written" in result.stderr
    assert pinned.git("status", "--porcelain") == ""


def test_a_family_is_amended_as_a_whole(repo):
    repo.commit(files={"a.in": "1\n", "b.in": "2\n", "c.txt": "3\n"})
    repo.cli("freeze", "f", "--each", "*.in", "--cmd", "cat {input}")
    repo.commit()
    assert "amend f instead" in repo.refuses("amend", "f--a", "--serial", *REASON)
    said = repo.cli("amend", "f", "--each", "a.in", "--each", "*.txt", *REASON).stdout
    assert all(line in said for line in ("AMENDED f--a", "DROPPED f--b", "FROZEN f--c"))
    assert repo.verify("--staged").errors == []


def test_an_earlier_rewrite_is_not_approved_with_the_reason_for_a_setting(pinned):
    amend = ("amend", "log", *REASON, "--timeout")
    pinned.write("log.txt", "id 17 costs 9\n")
    pinned.cli("check", "--update")
    before = pinned.state()
    assert "golden-hooks review" in pinned.refuses(*amend, "5")
    assert pinned.state() == before
    pinned.cli("approve", "log", "--reason", "dearer")
    pinned.cli(*amend, "5")
    pinned.write("log.txt", "id 17 costs 10\n")
    pinned.cli("check", "--update")
    pinned.cli(*amend, "6", "--update")
    pinned.verify()
