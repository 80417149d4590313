"""Each kind of file that a release stores opens whole, with every setting still in force.

`stored/record.sh` wrote each stream, and says what is in it. Add one for a new release; edit none.
"""

import json
from pathlib import Path

import pytest

from tests.support import Repo

STREAMS = sorted(Path(__file__).parent.glob("stored/*.fast-import"))
since_0_3 = pytest.mark.parametrize("release", STREAMS[1:], ids=lambda it: it.stem, indirect=True)


@pytest.fixture(scope="module", params=STREAMS, ids=lambda stream: stream.stem)
def release(request, tmp_path_factory):
    repo = Repo.create(tmp_path_factory.mktemp("release") / "project")
    repo.git("fast-import", "--quiet", stdin=request.param.read_bytes().decode())
    repo.git("config", "core.hooksPath", ".husky")
    return repo


def on(repo, branch):
    repo.git("checkout", "--quiet", "--force", branch)
    repo.git("clean", "--quiet", "--force", "-dx")
    return repo


def exported(repo, name):
    return repo.write(f"../{name}", repo.git("show", f"exports:{name}"))


def verdicts(repo, *names, code, **env):
    """The word that `check` prints for each baseline, by its name."""
    lines = repo.cli("check", *names, code=code, env={"GPU": None, "SYSTEM": None, **env}).output
    words = (line.split() for line in lines.splitlines())
    known = ("MATCH", "MISMATCH", "MISSING", "SKIPPED")
    return {said[1].rstrip(":"): said[0] for said in words if said and said[0] in known}


def test_the_change_passes_with_all_that_its_json_report_said(release):
    """The report covers markers, a trailer, evidence, an acceptance, the gate and the config."""
    then = json.loads(exported(release, "verify.json").read_bytes())
    now = on(release, "work").verify("--base", "main", "--all").json
    assert then.keys() <= now.keys()
    assert then["checked"].keys() <= now["checked"].keys()
    assert (now["version"], now["ok"]) == (then["version"], True)
    for count in ("baselines", "skipped", "ledger_events"):
        assert now["checked"][count] == then["checked"][count]
    # 0.2 also reported the checksum in a baseline's meta.json.
    findings = [found for found in then["findings"] if not found["path"].endswith("meta.json")]
    assert len(now["findings"]) == len(findings)
    for old, new in zip(findings, now["findings"], strict=True):
        facts = {key: old[key] for key in old.keys() - {"message", "hint", "diff"}}
        assert old.keys() <= new.keys()
        assert facts.items() <= new.items()


def test_a_comparisons_report_is_still_evidence(release):
    evidence = exported(release, "compare.json")
    flags = ("--base", "main", "--reason", "VAT rises", "--evidence", evidence)
    on(release, "unapproved").cli("approve", "prices", *flags)
    (marker,) = (release / ".golden/.updates").iterdir()
    assert '"accepted_differences": 1' in marker.read_text()


def test_an_update_rewrites_no_baseline_and_each_tolerance_is_as_wide_as_before(release):
    on(release, "main").cli("check", "--update", env={"GPU": None, "SYSTEM": None})
    assert not release.git("status", "--porcelain")
    release.write("earth.csv", "mass,radius\n0.001,6400.0\n")
    release.write("hand.json", '{"hand": [0.5, 2.6]}\n')
    release.write("site/logo.png", b"\0other")
    assert verdicts(release, "earth", "hand", "site", code=1) == {
        "earth": "MATCH",
        "hand": "MISMATCH",
        "site": "MISMATCH",
    }


@since_0_3
def test_variants_conditions_written_files_and_fed_input_are_still_compared(release):
    on(release, "main").write("site/logo.png", b"\0other")
    release.write("site/index.html", "other\n")
    release.write("orders/large.args", "in pounds\n")
    release.write("earth.csv", "mass,radius\n0.002,6371.0\n")
    release.write("hand.json", '{"hand": [0.505, 2.5]}\n')
    expected = {
        **dict.fromkeys(("written", "fed", "worded--large", "columns"), "MISMATCH"),
        **dict.fromkeys(("piped", "worded--small", "lines", "system", "gpu"), "MATCH"),
        "waiting": "MISSING",
    }
    assert verdicts(release, *expected, code=1, GPU="1", SYSTEM="two") == expected


@since_0_3
def test_a_marker_from_an_editor_approves_every_kind_of_expectation(release):
    refused = release.verify("--base", "main", "--head", "unapproved", "--only", "markers", code=1)
    passed = release.verify("--base", "main", "--head", "typed", "--only", "markers")
    approved = passed.findings("marked-update")
    assert sorted(path for _, path in refused.errors) == sorted(it["path"] for it in approved)
    assert {it["reason"] for it in approved} == {'Typed, in "quotes"'}
    assert {"cases/tax.case", "usage.txt"} <= {it["path"] for it in approved}


def test_the_ledger_and_its_bundle_still_tell_the_fix_from_the_failed_attempt(release):
    bundle = exported(release, "bundle.json")
    on(release, "main").write("other/.rewind/.keep", "")
    release.cli("rewind", "--root", "other", "import-shared", bundle)
    for root, standings in (
        (".", ("FAILED", "VERIFIED")),
        ("other", ("FAILED_ELSEWHERE", "EXTERNAL")),
    ):
        shown = release.cli("rewind", "--root", root, "show", "1", "--json").stdout
        for text in (*standings, "Restart it", "Add pool.conf"):
            assert f'"{text}"' in shown


def test_uninstall_takes_out_all_that_init_wrote(release):
    on(release, "main").cli("uninstall")
    left = release.git("diff", "--name-only", "bare", "--", ":!.golden", ":!.rewind")
    assert left == "pool.conf"
