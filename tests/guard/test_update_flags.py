"""An update flag in a test script or a CI job, under which no snapshot can fail."""

import json

import pytest

from golden_hooks.guard.update_flags.flags import commands, update_flag
from tests.guard.project import CONFIG, GUARD

CI = ".github/workflows/ci.yml"


def package(**scripts):
    named = {name.replace("_", ":"): command for name, command in scripts.items()}
    return {"package.json": json.dumps({"scripts": named}, indent=2)}


def workflow(*steps, job="test", on="[pull_request]"):
    lines = "".join(f"      - {step}\n" for step in steps)
    return {CI: f"on: {on}\njobs:\n  {job}:\n    steps:\n{lines}"}


def warnings(project, files):
    for name, text in files.items():
        project.write(name, text)
    project.git("add", "--all")
    found = project.judge(staged=True).findings
    assert {(finding.rule, finding.severity) for finding in found} <= {("update-flag", "warning")}
    return [f"{finding.path}:{finding.line}" for finding in found]


@pytest.mark.parametrize(
    "script",
    [
        "jest --ci -u",
        "cross-env CI=1 node node_modules/.bin/jest --updateSnapshot=true",
        "tsc && vitest run \\\n  --update",
        'concurrently "vitest -u" tsc',
        "pnpm -r run test:unit -- -u",
        "npx playwright test --update-snapshots=all",
        "node --test --test-update-snapshots",
        "deno test -A -- --update",
        "uv run pytest --snapshot-update",
        "pytest --inline-snapshot=create,fix",
        'PYTEST_ADDOPTS="--force-regen" tox',
        "go test ./... -update",
        "go test ./... -args -update-golden=true",
        "cargo insta test --workspace --accept",
        "INSTA_UPDATE=always cargo test",
        'echo "UPDATE_SNAPSHOTS=true" >> $GITHUB_ENV',
        "if true; then ls; fi; TRYBUILD=overwrite cargo test",
        "./gradlew :app:recordPaparazziDebug",
    ],
)
def test_a_flag_is_known(script):
    assert any(map(update_flag, commands(script)))


@pytest.mark.parametrize(
    "script",
    [
        "jest --ci && git push -u origin main",
        "jest --listTests | sort -u",
        "docker run -u 1000 image jest",
        "python -u -m pytest --snapshot-warn-unused",
        "go get -u ./... && go test ./... -update=false",
        "jest --updateSnapshot=false --useStderr",
        "playwright test --update-snapshots=none",
        "playwright test --update-snapshots missing",
        "npm test -- -u tdd",
        "pytest --inline-snapshot=disable",
        "cargo insta test --accept-unseen",
        "INSTA_UPDATE=no UPDATE_SNAPSHOTS=$WANTED cargo test",
        "jest  # or jest -u",
        'jest || { echo "run jest -u"; exit 1; }',
        'if [ -n "$UPDATE" ]; then\n  jest -u\nfi',
        "go test $(if $(UPDATE),-update)",
    ],
)
def test_a_like_command_is_no_flag(script):
    assert not any(map(update_flag, commands(script)))


FAULTS = [
    (package(build="tsc", test="jest -u"), "package.json:4"),
    (package(u="jest -u", unit="jest -u", test="run-s lint unit"), "package.json:4"),
    (package(test="npm run test:update", test_update="jest -u"), "package.json:4"),
    ({"a/package.json": '{"scripts": {"test:ci": "vitest -u"}}'}, "a/package.json:1"),
    ({**package(test="./run.sh"), "run.sh": "#!/bin/sh\n# jest -u\njest -u\n"}, "run.sh:3"),
    (workflow("run: npm ci", "run: npm test -- -u"), f"{CI}:6"),
    (workflow("run: >\n          npx jest\n          -u", job="snapshots"), f"{CI}:7"),
    (workflow("run: cargo test\n        env:\n          INSTA_UPDATE: 'always'"), f"{CI}:7"),
    ({**workflow("run: make bless"), "Makefile": "bless:\n\tgo test -update\n"}, "Makefile:2"),
    ({".gitlab-ci.yml": "variables:\n  UPDATE_SNAPSHOTS: 1\n"}, ".gitlab-ci.yml:2"),
    ({".gitlab-ci.yml": "unit:\n  script:\n    - ls\n    - yarn test -u\n"}, ".gitlab-ci.yml:4"),
    (
        {"pyproject.toml": '[tool.pytest.ini_options]\naddopts = [\n"-q",\n"--snapshot-update"]\n'},
        "pyproject.toml:4",
    ),
    ({"pyproject.toml": '[tool.inline-snapshot]\ndefault-flags = ["fix"]\n'}, "pyproject.toml:2"),
    ({"setup.cfg": "[tool:pytest]\naddopts =\n  -q\n  --snapshot-update\n"}, "setup.cfg:4"),
    ({"tox.ini": "[testenv]\r\ncommands = pytest --inline-snapshot=fix\r\n"}, "tox.ini:2"),
    ({"pytest.ini": "[pytest]\naddopts = --regen-all\n".encode("utf-16")}, "pytest.ini:2"),
    ({"Makefile": "FLAGS := -update\n\ntest: lint\n\t@go test ./... $(FLAGS)\n"}, "Makefile:1"),
    ({"Makefile": "test: all\nall:\n\tls\n\n\tgo test -update\n"}, "Makefile:5"),
    ({"justfile": 'export INSTA_UPDATE := "always"\n'}, "justfile:1"),
    ({"justfile": 'test args="":\n  cargo insta test --accept {{args}}\n'}, "justfile:2"),
    ({".cargo/config.toml": '[env]\nINSTA_UPDATE = "always"\n'}, ".cargo/config.toml:2"),
    ({"insta.yaml": "behavior:\n  update: always\n"}, "insta.yaml:2"),
    ({"vite.config.ts": "export default {\n  test: { update: true },\n}\n"}, "vite.config.ts:2"),
    ({"playwright.config.js": "x({\n  updateSnapshots: 'all'\n})\n"}, "playwright.config.js:2"),
]
NO_FAULTS = [
    package(test="jest", test_update="jest -u", test_u="jest -u", snapshots="jest -u"),
    package(test="jest -u && git diff --exit-code"),
    workflow("run: npx jest -u", job="update-snapshots"),
    workflow("run: npx jest -u", on="workflow_dispatch"),
    workflow("run: npx jest -u", "run: git commit -am snapshots && git push -u origin x"),
    workflow("name: Never jest -u\n        run: jest", "if: failure()\n        run: jest -u"),
    {".gitlab-ci.yml": "snapshots:\n  when: manual\n  script: [yarn test -u]\n"},
    {"Makefile": "ifdef U\nF = -update\nendif\ntest:\n\tgo test $(F)\nbless:\n\tgo test -update\n"},
    {"tox.ini": "[testenv:update]\ncommands = pytest --snapshot-update\n"},
    {"pyproject.toml": '[tool.inline-snapshot.shortcuts]\nfix = ["create", "fix"]\n'},
    {"vitest.config.ts": "x({\n  // update: true,\n  update: !process.env.CI,\n})\n"},
    {"tests/fixtures/package.json": '{"scripts": {"test": "jest -u"}}'},
    {"package.json": '{"scripts": {"test": "jest -u"', CI: "jobs: [update", "tox.ini": "update"},
    {"package.json": '{"scripts": ["update", null]}', CI: "a: &a [*a, update]\n"},
]


@pytest.mark.parametrize(("files", "place"), FAULTS)
def test_a_change_that_adds_a_flag_is_warned_of_at_its_line(project, files, place):
    assert warnings(project, files) == [place]


@pytest.mark.parametrize("files", NO_FAULTS)
def test_a_deliberate_update_is_no_fault(project, files):
    assert warnings(project, files) == []


def test_the_hook_and_ci_warn_once_and_doctor_until_it_is_gone(project):
    def in_doctor():
        found = project.cli("doctor", "--format", "json", code=None).findings("update-flag")
        return [(finding["path"], finding["line"]) for finding in found]

    project.commit(files=package(test="jest --ci"))
    project.branch("work")
    assert warnings(project, package(test="jest --updateSnapshot")) == ["package.json:3"]
    project.commit()
    assert project.rules("main") == ["update-flag"]
    assert in_doctor() == [("package.json", 3)]
    assert warnings(project, package(lint="npm run x", test="tsc && jest --updateSnapshot")) == []
    project.write(CONFIG, f'{GUARD}exclude = ["/package.json"]\n')
    assert in_doctor() == []


def test_a_flag_in_a_script_that_only_ci_calls_is_found(project):
    project.commit(files=package(verify="jest") | workflow("run: npm run verify"))
    assert warnings(project, package(verify="jest -u")) == ["package.json:3"]


def test_a_moved_flag_is_not_new(project):
    project.commit(files=workflow("run: jest -u"))
    project.git("mv", CI, ".github/workflows/test.yml")
    assert warnings(project, {}) == []
