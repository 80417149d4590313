"""The config that `init` plans, and what `doctor` says about the reach of the guard."""

import pytest

from golden_hooks.config import DEFAULT_GUARD, disk_config
from golden_hooks.git.repository import Repository
from golden_hooks.setup.guard_audit import GuardAudit
from golden_hooks.setup.guard_config import plan_config
from golden_hooks.setup.plan import SetupPlan
from tests.expectations.inline import mixed
from tests.guard.project import CONFIG

OUTPUTS = dict.fromkeys(["tests/expected/a.json", "tests/expected/b.json", "e2e/a.stdout"], "1\n")
LOOKED = "looked only for known layouts, names and formats: other expected outputs may exist"
SETTLED = "main_lines = []\n[guard]\ninline = false\ndrafts = false\n"


def init(repo, **options):
    """The settings afterwards, and the advice."""
    with Repository.discover(repo.path) as opened:
        plan = SetupPlan(opened)
        config = plan_config(plan, **options)
        plan.apply()
        assert disk_config(opened) == config
    return config, "\n".join(plan.advice)


def doctor(repo):
    repo.git("add", "--all")
    with Repository.discover(repo.path) as opened:
        audit = GuardAudit(opened, disk_config(opened))
        return [*audit.globs(), *audit.ignore_rules()], "; ".join(audit.counts())


def test_suggestions_are_listed_until_they_are_taken(repo):
    repo.commit(files=OUTPUTS)
    config, advice = init(repo)
    assert config.guard.paths == () and config.guard.inline and config.guard.drafts
    assert "tests/expected/** (2 files)" in advice and "Nothing is guarded" in advice
    findings, counts = doctor(repo)
    assert [f.details["files"] for f in findings if f.details] == [2, 1]
    assert counts.startswith("0 files") and "not guarded: 3 likely expected outputs" in counts
    config, advice = init(repo, suggested=True)
    assert config.guard.paths == ("tests/expected/**", "e2e/*.stdout")
    assert "Nothing is guarded" not in advice
    assert doctor(repo)[0] == []
    assert init(repo, suggested=True) == (config, "")


def test_a_dismissed_suggestion_is_never_made_again(repo):
    repo.commit(files=OUTPUTS)
    answers = iter(["what?", "Never", ""])
    config, _ = init(repo, ask=lambda question: next(answers))
    assert (config.guard.dismissed, config.guard.paths) == (
        ("tests/expected/**",),
        ("e2e/*.stdout",),
    )
    assert init(repo, ask=pytest.fail) == init(repo, suggested=True) == (config, "")
    findings, counts = doctor(repo)
    assert findings == [] and "2 dismissed files" in counts


@pytest.mark.parametrize("line", ['dismissed = ["b.json"]', 'paths = ["!b.json"]'])
def test_a_new_glob_leaves_out_what_the_team_declined(repo, line):
    repo.commit(files={**OUTPUTS, CONFIG: f"[guard]\n{line}\n"})
    assert "tests/expected/a.json" in init(repo, suggested=True)[0].guard.paths


@pytest.mark.parametrize(
    ("settings", "paths"),
    [({}, ()), ({CONFIG: "[guard]\n"}, ()), ({CONFIG: SETTLED}, ("test/*.t",))],
)
def test_a_transcript_is_guarded_whole_only_without_inline(repo, settings, paths):
    repo.commit(files={"test/a.t": "  $ echo 1\n  1\n", **settings})
    assert init(repo, suggested=True)[0].guard.paths == paths
    assert doctor(repo)[0] == []


def test_a_new_config_names_the_published_main_lines(repo):
    repo.commit(files=OUTPUTS)
    for name in ("main", "develop", "release/1.2", "release/notes-fix", "topic"):
        repo.git("update-ref", f"refs/remotes/up/{name}", "HEAD")
    assert init(repo)[0].main_lines == ("main", "develop", "release/*")


@pytest.mark.parametrize(
    "text",
    [
        "# Ours.\n[guard]  # all\npaths = [\n  'a.txt',  # why\n]\n\n# Later.\n",
        "# Ours.\nguard.paths = ['a.txt']",
        "# Ours.\nguard = { paths = ['a.txt'] }\n",
        "\ufeff# Ours.\r\n",
    ],
)
def test_an_existing_config_is_offered_the_newer_settings(repo, text):
    repo.commit(files={"a.txt": "1\n", "b.golden": "1\n", CONFIG: text})
    assert init(repo)[0].guard.by_default
    assert [finding.severity for finding in doctor(repo)[0]] == ["notice"] * 2
    config, advice = init(repo, suggested=True)
    assert config.guard.inline and config.guard.drafts and config.main_lines == ("main",)
    assert f"approve {CONFIG} --reason" in advice
    assert all(word in repo.read(CONFIG) for word in text.split())
    assert doctor(repo)[0] == []


def test_a_config_that_cannot_be_edited_safely_is_left_alone(repo, monkeypatch):
    repo.commit(files={**OUTPUTS, CONFIG: SETTLED})
    # An editor that loses the addition stands for any fault in one.
    monkeypatch.setattr("golden_hooks.setup.guard_config._add", lambda *_: None)
    _, advice = init(repo, suggested=True)
    assert repo.read(CONFIG) == SETTLED
    assert '[guard]\npaths = ["tests/expected/**", "e2e/*.stdout"]' in advice


def test_what_is_guarded_by_default_needs_no_setting(repo):
    files = ["tests/a.approved.txt", "src/payment.received.ts", "__snapshots__/a.js.snap"]
    repo.commit(files=dict.fromkeys(files, "1\n"))
    findings, counts = doctor(repo)
    assert "without a [guard] table: 2 files" in findings[0].message and "2 likely" in counts
    assert init(repo)[0].guard == DEFAULT_GUARD._replace(drafts=True)
    repo.write("tests/__snapshots__/test_a.ambr", "1\n")
    assert doctor(repo) == ([], f"3 files guarded; {LOOKED}")


def test_source_files_that_an_added_preset_would_catch_are_excluded(repo):
    repo.commit(files=dict.fromkeys(["out/a.approved.json", "src/order.approved.ts"], "1\n"))
    settings = init(repo)[0].guard
    assert (settings.presets, settings.exclude) == (("approvaltests",), ("/src/order.approved.ts",))


def test_failure_screenshots_may_be_ignored(repo):
    shots = "t/__screenshots__/a.test.ts"
    repo.commit(files={".gitignore": "*.png\n!*-linux.png\n", f"{shots}/x-1-linux.png": "1\n"})
    init(repo)
    repo.write(f"{shots}/x-1.png", "failure\n")
    findings, counts = doctor(repo)
    assert findings == [] and f"{shots}/x-1.png" in counts


def test_a_guarded_folder_that_is_a_link_or_a_submodule_is_named(repo):
    repo.commit(files={CONFIG: f'{SETTLED}presets = ["go"]\n', "v1/x.txt": "1\n"})
    for name in ("testdata/golden", "tests/expected"):
        (repo / name).mkdir(parents=True)
        repo.git("update-index", "--add", "--cacheinfo", f"160000,{'1' * 40},{name}")
    (repo / "p/testdata").mkdir(parents=True)
    (repo / "p/testdata/golden").symlink_to("../../v1")
    said = {f.path: (f.severity, f.message) for f in doctor(repo)[0] if f.path not in ("", CONFIG)}
    assert said.pop("p/testdata/golden") == ("warning", "it is a link to v1, which is not guarded")
    assert {path: severity for path, (severity, text) in said.items() if "submodule" in text} == {
        "testdata/golden": "notice",
        "tests/expected": "warning",
    }


@pytest.mark.parametrize(
    ("argument", "said"), [("`1`", "Only inline snapshots are"), ("", "Nothing is guarded yet. ")]
)
def test_init_says_whether_inline_snapshots_are_all_that_is_guarded(repo, argument, said):
    repo.commit(files={"a.test.js": f"expect(1).toMatchInlineSnapshot({argument});\n"})
    assert init(repo)[1].startswith(said)


def test_inline_snapshots_are_counted(repo):
    test = 'test("a", () => { expect(1).toMatchInlineSnapshot(`1`); });\n'
    files = dict.fromkeys(["a.test.js", "b.test.js", "old/c.test.js"], test)
    repo.commit(files={**files, CONFIG: '[guard]\ninline = true\nexclude = ["old/"]\n'})
    assert doctor(repo)[1] == (
        "0 files and 2 inline snapshots guarded; "
        f"not guarded: 1 inline snapshot (in *.js); {LOOKED}"
    )


def test_examples_and_directives_are_named_and_suggested_as_sections(repo):
    files = {f"tests/{name}": mixed.FILES[name] for name in ("a.mlir", "a_test.go", "a.slt")}
    files |= {"shop.py": mixed.FILES["shop.py"], "testdata/sum": mixed.FILES["testdata/sum"]}
    repo.commit(files={**files, CONFIG: "main_lines = []\n[guard]\ndrafts = true\n[gate]\n"})
    kinds = "FileCheck's directives in 1 file, Go's examples in 1 file"
    assert f"not guarded: {kinds}; " in doctor(repo)[1]
    repo.write("tox.ini", "commands = pytest --doctest-modules\n")
    assert f"{kinds}, doctest's examples in 1 file; " in doctor(repo)[1]
    guard = init(repo, suggested=True)[0].guard
    assert guard.paths == () and [section[:2] for section in guard.sections] == [
        (("tests/**/*.mlir",), "filecheck"),
        (("*_test.go",), "go-example"),
        (("*.py",), "doctest"),
    ]
    assert doctor(repo) == ([], f"0 files and 11 inline snapshots guarded; {LOOKED}")
    pattern = "[[guard.sections]]\npaths = ['*.ini']\npattern = '(?P<value>no)'\n"
    repo.write(CONFIG, repo.read(CONFIG) + pattern)
    assert "matches nothing" in doctor(repo)[0][0].message
