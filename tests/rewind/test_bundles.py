import json
import random

import pytest

from golden_hooks.ledger.format.canonical import sha, stringify
from golden_hooks.rewind.bundles import FORMAT, importing
from golden_hooks.rewind.bundles.exporting import PathStripper
from golden_hooks.rewind.diagnostics import diagnose
from tests.ledger.builder import JOURNAL, Journal, github_token
from tests.ledger.driving import rewind
from tests.rewind.support import failed, needs_posix, payloads, recovered, stored_text
from tests.support import Folder

FILE = "shared-recovery.json"


@pytest.fixture
def other(tmp_path):
    return Folder(tmp_path / "other")


def bundle(*attempts, **incident):
    entry = {"fingerprint": "aa11", "recoveryAttempts": list(attempts), **incident}
    return {"format": FORMAT, "schemaVersion": 1, "incidents": [entry]}


def test_a_bundle_holds_no_credential_or_path_and_imports_as_external(folder, other):
    trace = f"Error: {github_token()}\n    at f ({folder.path}/a.js:1:2)\n    at /home/ann/b.js:3:4"
    journal = recovered(
        change=f"Edit {folder.path}/a.js", output=trace, diagnostic=diagnose(trace, "")
    )
    failed(journal, 2, "bb22").add("recovery.proposed", 2, change="x", isFixed=True).write(folder)
    assert "1 incident with 1 verified fix" in rewind(folder, "export-shared").stdout
    written = folder.read(FILE)
    assert not any(leak in written for leak in (github_token(), str(folder.path), "/home/"))
    assert "at f (<WORKSPACE_ROOT>/a.js:1:2)" in written and written.endswith("}\n")
    top = json.loads(written)
    assert top["bundleFingerprint"] == sha(stringify(top["incidents"]))
    assert "imported 0 incidents, skipped 1" in rewind(folder, "import-shared").stdout

    other.write(FILE, "\ufeff" + written.replace("\n", "\r\n"))
    imported = rewind(other, "import-shared")
    assert "imported 1 incident, skipped 0" in imported.stdout and not imported.stderr
    shown = rewind(other, "show", "1").stdout
    assert "Incident 1  OPEN" in shown and "EXTERNAL" in shown and "VERIFIED" not in shown
    remedies = rewind(other, "context").json["observedEvidence"]["remedies"]
    assert (remedies["hasVerifiedRemedy"], len(remedies["external"])) == (False, 1)
    assert "no incident to export" in rewind(other, "export-shared", code=2).stderr
    assert rewind(other, "import-shared", "--json").json["importedCount"] == 0
    assert rewind(other, "import-shared", "--json", "--overwrite").json["incidentIds"] == ["2"]
    rewind(other, "verify-integrity")
    passed_on = rewind(other, "export-shared", "--include-unverified", "--json").json["metadata"]
    assert (passed_on["totalIncidents"], passed_on["totalVerifiedRecoveries"]) == (2, 0)
    assert (
        "cannot be written"
        in rewind(other, "export-shared", "-o", str(other / JOURNAL), code=2).stderr
    )


@pytest.mark.parametrize(
    ("text", "stripped"),
    [
        ("/srv/app/a.py /srv/app.", "W/a.py W."),
        ("/srv/apple /x/srv/app /srv/app.git", "/srv/apple /x/srv/app /srv/app.git"),
        ("file:///srv/app/a.js srv/app/a.js -I/srv/app", "file://W/a.js W/a.js -IW"),
        ("/home/ann/.npm /Users/bo/x /root/y", "W/.npm W/x W/y"),
        (r"C:\Users\Ann Lee\x c:/users/bo/y D:\\work\\app\\z", r"W\x W/y W\\z"),
        ("https://example.invalid/home/page /rooted", "https://example.invalid/home/page /rooted"),
    ],
)
def test_paths_are_stripped_by_whole_names(text, stripped):
    stripper = PathStripper(["/srv/app", "D:\\work\\app", "/", ""])
    assert stripper.strip(text).replace("<WORKSPACE_ROOT>", "W") == stripped


@needs_posix
@pytest.mark.parametrize("status", ["VERIFIED", "FAILED", "PROPOSED"])
def test_an_imported_command_runs_only_once_confirmed(folder, status):
    attempt = {"change": "x", "verifyCmd": "touch <WORKSPACE_ROOT>/ran", "status": status}
    folder.write(FILE, json.dumps(bundle(attempt, environment={"envKeys": []})))
    assert "has been edited" in rewind(folder, "import-shared").stderr
    for answer in ("", "n\n"):
        refused = folder.cli("rewind", "verify", "1", stdin=answer, code=2)
        assert "touch ./ran" in refused.stderr and not (folder / "ran").exists()
    flags = ["--yes"] if status == "FAILED" else []
    assert "VERIFIED" in folder.cli("rewind", "verify", "1", *flags, stdin="y\n").stdout
    assert (folder / "ran").exists()


def test_what_is_imported_is_redacted(folder):
    secret = github_token()
    attempt = {"cause": secret, "verifyCmd": secret, "verificationEvidence": {"a": secret}}
    facts = {"stderr": secret, "args": [secret], "diagnostic": {"message": secret}}
    folder.write(FILE, json.dumps(bundle(attempt, **facts)).encode("utf-16"))
    rewind(folder, "import-shared")
    assert len(payloads(folder)) == 2 and secret not in stored_text(folder)


@pytest.mark.parametrize(
    ("content", "complaint"),
    [
        ("", "is not valid JSON"),
        ("[]", "is not a Rewind bundle"),
        ("[" * 100_000, "nested deeper"),
        (bundle() | {"schemaVersion": 2}, "upgrade"),
        (bundle() | {"schemaVersion": "1"}, "no schemaVersion"),
        (bundle() | {"incidents": {}}, "no list of incidents"),
        (bundle() | {"incidents": [{}] * 10_001}, "10,000 incidents"),
        (bundle() | {"incidents": [{"fingerprint": "a"}, 3]}, "incident 2 is not an object"),
        (bundle(*[{}] * 1001), "1,000 attempts"),
        (bundle({"verifyCmd": ["x"]}), 'attempt 1 has a "verifyCmd" that is not text'),
    ],
    ids=range(10),
)
def test_a_bad_bundle_is_refused_whole(folder, content, complaint):
    folder.write(FILE, content if isinstance(content, str) else json.dumps(content))
    (line,) = rewind(folder, "import-shared", code=1).stderr.splitlines()
    assert complaint in line and not (folder / ".rewind").exists()


@needs_posix
def test_an_absent_endless_or_outside_file_is_refused(folder, other, monkeypatch):
    assert "cannot be read" in rewind(folder, "import-shared", code=1).stderr
    (folder / FILE).symlink_to(other.write("kept", json.dumps(bundle())))
    assert "leads outside" in rewind(folder, "import-shared", code=1).stderr
    recovered().write(folder)
    rewind(folder, "export-shared")
    assert json.loads(other.read("kept")) == bundle()
    monkeypatch.setattr(importing, "SIZE_LIMIT", 100)
    assert "larger than the limit" in rewind(folder, "import-shared", code=1).stderr


def mutated(value, chance):
    odd = [None, True, 0, 1e300, "", "VERIFIED", "\ud800\0", [], [[]], {}, {"status": "RECOVERED"}]
    if chance.random() < 0.025:
        return chance.choice(odd)
    if isinstance(value, dict):
        return {key: mutated(item, chance) for key, item in value.items() if chance.random() > 0.02}
    return [mutated(item, chance) for item in value] if isinstance(value, list) else value


def test_fuzzed_bundles_never_verify_anything_or_harm_the_ledger(folder, other, monkeypatch):
    monkeypatch.setattr("os.fsync", lambda _: None)
    recovered(diagnostic=diagnose("Error: x\n    at a.js:1:2", "")).write(other)
    rewind(other, "export-shared")
    sound, chance, codes = other.read(FILE), random.Random(11), set()
    for _ in range(150):
        data = bytearray(json.dumps(mutated(json.loads(sound), chance)).encode())
        if chance.random() < 0.2:
            data[chance.randrange(len(data))] = chance.randrange(256)
        folder.write(FILE, bytes(data))
        codes.add(rewind(folder, "import-shared", "--overwrite", code=None).returncode)
    assert codes == {0, 1}
    rewind(folder, "verify-integrity")
    records = rewind(folder, "history", "--json", "-n", "999").json["data"]
    standings = {it["standing"] for record in records for it in record["recoveryAttempts"]}
    assert len(records) > 50 and "EXTERNAL" in standings and "VERIFIED" not in standings
    assert "RECOVERED" not in {record["status"] for record in records}
    rewind(folder, "export-shared", "--include-unverified")


def test_rewinds_bundle_imports_as_it_does_there_and_exports_alike(folder, other, fixtures):
    ledgers = fixtures / "rewind/ledgers"
    assert not rewind(folder, "import-shared", str(ledgers / "bundle-import" / FILE)).stderr
    other.copy_in(ledgers / "bundle-import/ledger", ".rewind")
    theirs = [event["payload"] for event in Journal.read(other).events[:-1]]
    nowhere = {"cwd": "", "folder": ""}
    assert [it | nowhere for it in payloads(folder)] == [it | nowhere for it in theirs]

    other.remove(".rewind")
    other.copy_in(ledgers / "bundle-source/ledger", ".rewind")
    rewind(other, "export-shared")
    ours, theirs = (
        json.loads(other.read(FILE)),
        json.loads((ledgers / "bundle-import" / FILE).read_bytes()),
    )
    assert stringify(ours["incidents"][1]) == stringify(theirs["incidents"][1])
    assert list(ours) == list(theirs) and "/home/dev" not in other.read(FILE)


def test_a_dash_prints_the_bundle(folder):
    recovered().write(folder)
    assert rewind(folder, "export-shared", "-o", "-").json["format"] == FORMAT
    assert not (folder / "-").exists()
