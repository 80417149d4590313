import random
import string

import pytest

from golden_hooks.ledger.disk.folder import LedgerFolder
from golden_hooks.ledger.disk.writer import transaction
from golden_hooks.ledger.format.canonical import sha
from golden_hooks.secrets.detection import find_secrets, leaked_kind
from golden_hooks.secrets.redaction import redact, redact_value
from tests.ledger.builder import JOURNAL, Journal, github_token, lifecycle, noise
from tests.ledger.driving import between, errors, rewind, staged

SECRET = "ledger-secret"
PEM = "-----{} RSA PRIV" + "ATE KEY-----"
WORD = "pass" + "word"


def credentials():
    """Text with `{}` for the secret part, and that part."""
    value = noise(24)
    yield "fatal: bad credentials {}", github_token()
    yield "{}", "gh" + "s_" + "a" * 36
    yield "{}", "s" + "k-" + "a" * 48
    yield "{}", "github" + "_pat_" + noise(60)
    yield "\x1b[31m{}\x1b[0m", "gl" + "pat-" + noise(20)
    yield "id {} denied", "AK" + "IA" + noise(16, string.ascii_uppercase)
    yield "{}", "xo" + "xb-1234567890-" + value
    yield "using {}.", "s" + "k-proj-" + noise(40)
    yield "{}", "sk" + "_live_" + value
    yield "?key={}", "AI" + "za" + noise(35)
    yield "{}", "np" + "m_" + noise(36)
    yield "{}", ".".join(["ey" + "J" + value] * 2 + [value])
    yield f"{PEM.format('BEGIN')}\n{{}}\n{PEM.format('END')}", noise(64)
    yield f"{PEM.format('BEGIN')}\\n{{}}\\n (cut short)", noise(64)
    yield "curl -H 'Authorization: Bearer {}'", value
    yield "Authorization: Basic {}", value + "=="
    yield "postgres://app:{}@db/app", "p@" + noise(8)
    yield f"DB_{WORD.upper()}={{}} npm test", "correct" + "horse"
    yield f'{{{{"{WORD}": "{{}}"}}}}', "two words"
    yield f"mysql --{WORD} {{}} db", noise(8)
    yield f"{WORD}={{}}", "p&" + noise(8)
    yield "api_key: {}", value
    yield "aws_secret_access_key = {}", "/" + noise(39)
    yield "token={}&page=2", value
    yield "+ curl -sSu admin:{} localhost", noise(8)
    yield "curl localhost --user 'admin:{}'", noise(8)
    yield "/usr/bin/mysqldump -u app -p{} shop", noise(8)
    yield "mongosh -p '{}' --username app", "two words"
    yield "sshpass -p {} ssh host", noise(8)
    yield "docker login -u ci -p {}", noise(8)
    yield "redis-cli -h db -a {} ping", noise(8)
    yield f"{WORD} = b'{{}}'", noise(8)
    yield f'{WORD}: Some("{{}}")', noise(8)
    yield f'{WORD}: str = "{{}}"', noise(8)
    yield "os.environ['API_TOKEN'] = '{}'", noise(8)
    yield f"<db{WORD}>{{}}</db{WORD}>", noise(8)
    yield "https://{}@git.invalid/r.git", sha("a token")[:40]
    yield "postgres://app:{}@db/x", "ab/" + sha("a key")[:20]
    yield f'<{WORD} type="plain"><![CDATA[{{}}]]></{WORD}>', noise(8)
    yield f'{WORD} = f"{{}}"', noise(8)
    yield "login --token {}", "7" + noise(9)
    yield "login --registry-token {}", "7" + noise(9)


@pytest.mark.parametrize(("context", "secret"), list(credentials()), ids=range(42))
def test_a_credential_is_found_and_redacted(context, secret):
    text = context.format(secret)
    assert find_secrets(text)
    clean = redact(text)
    assert secret not in clean
    assert "[REDACTED" in clean
    assert (find_secrets(clean), redact(clean)) == ([], clean)


@pytest.mark.parametrize(
    "text",
    [
        "SyntaxError: Unexpected token: 'else'",
        "risk-assessment-for-the-second-quarter and sk-learn-compatible-estimators",
        "PWD=/home/dev/app OLDPWD=/home/dev",
        "https://example.com:8080/a@b and git@example.com:org/repo.git",
        f"    {WORD} = read_{WORD}(path)",
        f"{WORD}: null, secret=None",
        f'input("Your {WORD}: "), retries=3, echo="no"',
        "Bearer authentication failed",
        "error: --token is required",
        "max_tokens=4096 tokenizer=cl100k_base",
        f"assert user.{WORD} == expected1",
        "No matching distribution found for s" + "k-learn-extra-contrib-plugins-v2",
        "Error: invalid token: 2026-12-25T10:00:00Z",
        "ssh://continuous-integration-2@host/r.git http://host:80/a1b2c3d4/@scope/x",
        f"<{WORD}>${{env.PASS}}</{WORD}> <token>identifier</token>",
        "<PublicKeyToken>b77a5c561934e089</PublicKeyToken>",
        "cc -o mysql main.o -pthread; go test -tags mysql -parallel 4",
        "gcc -I/usr/include/mysql -pthread -pedantic",
        "docker run --name mysql -p3306:3306 mysql",
        "docker run --name mongo -u 999 -p 127.0.0.1:27017:27017 mongo",
        "pytest -k mongo -p no:cacheprovider",
        'curl -u "admin:$PASS" localhost; curl -u "anonymous:" https://localhost/a',
        f"{WORD}: required",
        'NUMBER_TOKEN = r"[0-9]+"',
        "api_token=self.api_token",
        f"connect(user=user, {WORD}=db_{WORD})",
        f'{WORD}="${{DB_PASS}}"',
        PEM.format("BEGIN"),
        sha("evidence"),
    ],
)
def test_ordinary_output_is_left_alone(text):
    assert (find_secrets(text), redact(text)) == ([], text)


@pytest.mark.parametrize(
    "text",
    [
        f"{WORD}=changeme",
        "postgres://postgres:postgres@localhost/test",
        "s" + "k-" + "x" * 40,
    ],
)
def test_a_placeholder_is_redacted_but_refuses_no_commit(text):
    assert find_secrets(text) == []
    assert "[REDACTED" in redact(text)


def test_a_name_and_its_value_may_stand_in_two_strings():
    secret = noise(12)
    for value in ({"args": [f"--{WORD}", secret]}, {"env": {"API_KEY": secret}}):
        assert leaked_kind(value)
        assert secret not in str(redact_value(value))
        assert leaked_kind(redact_value(value)) is None
    assert leaked_kind({"envKeys": ["GITHUB_TOKEN", "HOME_DIRECTORY_2"]}) is None


def test_nothing_is_found_in_redacted_text_however_it_was_jumbled():
    chance = random.Random(3)
    pieces = [context.format(secret) for context, secret in credentials()]
    pieces += [" ", "\n", '"', "'", "=", ":", "@", WORD, "token", "://", "--", "\\"]
    for _ in range(1500):
        parts = [it[chance.choice([0, 0, 3]) :] for it in chance.choices(pieces, k=5)]
        assert find_secrets(redact("".join(parts))) == [], parts


def test_repetitive_text_takes_no_longer_than_any_other():
    # Each would run for minutes if a pattern went back over the text.
    for unit in ("a", " ", "eyJ", "sk-", "://a:", "--a-", f'{WORD}="', f"{WORD}=", "_" + WORD):
        assert redact(f"@ .eyJ {unit * (200_000 // len(unit))}").startswith("@ .eyJ ")
    for unit in ("curl ", "curl -u a", "mysql ", "mongo -u ", "az login ", "</<a", "@://a:a/"):
        assert "REDACTED" not in redact(unit * 5000)
    assert "REDACTED" not in redact(PEM.format("BEGIN") * 10_000)


def test_a_new_secret_is_refused_on_each_line_and_scrub_needs_no_marker(repo, base):
    token = github_token()
    output = f"cloning\nremote: {token} rejected\n"
    leaky = base.failure(3, output).attempt(3, 1).run(3, 1, 1, output=token, outputHash=sha(token))
    leaky.write(repo)
    report = staged(repo)
    log = f".rewind/evidence/{sha(output)}.log"
    assert errors(report) == [(SECRET, JOURNAL, 7), (SECRET, JOURNAL, 9), (SECRET, log, 2)]
    assert token not in repr(report)
    assert "rewind scrub" in report.findings[0].hint

    before = repo.state()
    assert rewind(repo, "scrub", "--dry-run", "--json").json["lines"] == [7, 9]
    assert repo.state() == before
    assert "approve" not in rewind(repo, "scrub").stdout

    files = [file for file in (repo / ".rewind").rglob("*") if file.is_file()]
    assert not any(token in file.read_text() for file in files)
    scrubbed = Journal.read(repo)
    assert [it["eventId"] for it in scrubbed.events] == [it["eventId"] for it in leaky.events]
    failure, run = scrubbed.events[6]["payload"], scrubbed.events[8]["payload"]
    assert sha(repo.read(f".rewind/{failure['evidenceRef']}")) == failure["evidenceHash"]
    assert run["outputHash"] == sha(run["output"])
    assert staged(repo).findings == ()
    assert rewind(repo, "scrub").stdout == "no credential found\n"


def test_a_password_among_the_words_of_a_command_is_refused_and_scrubbed(repo, base):
    words = ["-u", "app", "-pzebras", "shop"]
    command = {"command": "mysql", "args": words, "fullCommand": " ".join(["mysql", *words])}
    base.add("failure.observed", "3", **command).write(repo)
    assert errors(staged(repo)) == [(SECRET, JOURNAL, 7)]
    rewind(repo, "scrub")
    assert "zebras" not in repo.read(JOURNAL) + repo.read(".rewind/records/3.json")
    assert staged(repo).findings == ()


def test_a_false_positive_is_approved_once_and_its_scrub_takes_a_marker(repo, base):
    leaky = base.add("note", "x", text=f"{WORD}={noise(12)}", echo=f"as {noise(12)}").write(repo)
    repo.cli("approve", JOURNAL, "--reason", "a test fixture")
    assert staged(repo).ok
    repo.commit()
    leaky.failure(3).write(repo)
    assert staged(repo).findings == staged(repo, everything=True).findings == ()
    assert "approve" in rewind(repo, "scrub").stdout
    assert noise(12) not in repo.read(JOURNAL)
    assert errors(staged(repo)) == [("ledger-rewritten", JOURNAL, 7)]


def test_an_approved_scrub_survives_appends_and_a_squash(repo):
    lifecycle().failure(3, github_token()).write(repo)
    repo.commit()
    repo.git("switch", "--quiet", "-c", "feature")
    rewind(repo, "scrub")
    repo.git("add", "--all")
    repo.cli("approve", JOURNAL, "--reason", "leak")
    repo.commit()
    record(repo, "later")
    repo.commit()
    assert between(repo, "main").ok
    repo.git("switch", "--quiet", "main")
    repo.git("merge", "--squash", "feature")
    assert staged(repo).ok
    repo.commit()
    assert between(repo, "HEAD^").ok


def test_an_approved_false_positive_does_not_cover_a_later_secret(repo, base):
    base.failure(3, f"{WORD}={noise(12)}").write(repo)
    repo.cli("approve", ".rewind", "--reason", "a test fixture")
    assert staged(repo).ok
    record(repo, github_token())
    assert errors(staged(repo)) == [(SECRET, JOURNAL, 8)]
    repo.commit()
    assert errors(between(repo, "HEAD^")) == [(SECRET, JOURNAL, 8)]


def record(repo, text):
    with transaction(LedgerFolder(str(repo.path))) as ledger:
        ledger.append("note", "none", {"text": text})


def test_a_committed_secret_is_not_new_when_a_merge_renumbers_it(repo, base):
    repo.git("branch", "feature")
    base.failure(3, "main\n").write(repo)
    repo.commit()
    repo.git("switch", "--quiet", "feature")
    base.failure(3, github_token()).write(repo)
    repo.commit()
    repo.git("merge", "main", code=1)
    rewind(repo, "merge")
    assert staged(repo).findings == ()


def test_scrub_does_not_seal_over_damage(folder):
    Journal().failure(1, github_token()).attempt(1, 1).write(folder)
    folder.write(JOURNAL, folder.read(JOURNAL).replace("a change", "a chance"))
    journal = folder.read(JOURNAL)
    assert "event 2 was edited" in rewind(folder, "scrub", code=1).stderr
    assert folder.read(JOURNAL) == journal


@pytest.mark.parametrize("how", ["merge", "rebase"])
def test_an_approved_false_positive_stays_approved_when_it_is_renumbered(repo, base, how):
    repo.git("branch", "feature")
    base.failure(3, "main\n").write(repo)
    repo.commit()
    repo.git("switch", "--quiet", "feature")
    record(repo, f"{WORD}={noise(12)}")
    repo.cli("approve", ".rewind", "--reason", "a test fixture")
    repo.commit()
    repo.git(how, "main", code=1)
    rewind(repo, "merge")
    repo.git(how, "--continue", env={"GIT_EDITOR": "true"})
    assert between(repo, "main").ok
    record(repo, github_token())
    repo.commit()
    assert errors(between(repo, "main")) == [(SECRET, JOURNAL, 9)]
