"""Formatters are kept off guarded files and ledgers, and `doctor` notices one that is not."""

import io
import json

import pytest
from PIL import Image

from tests.guard.project import CONFIG
from tests.programs import needs
from tests.setup.team import Team

RULE = "fixer-reaches-baseline"
UGLY = '{"a":1,\n"b":2} \n'
GUARDED = {CONFIG: '[guard]\npaths = ["web/expected/*.json"]\n', "web/expected/a.json": UGLY}
HOOKS = """\
repos:
  - repo: local
    hooks:
      - id: pretty-format-json
        name: json
        entry: python -c "import sys; [open(f, 'w') for f in sys.argv[1:]]"
        language: system
        types: [json]
"""


def test_markers_alone_are_no_reason_to_warn_of_a_formatter(tmp_path):
    files = {CONFIG: "[guard]\n", ".prettierrc": "{}", ".golden/.updates/2027-01-01-a.json": "{}"}
    assert not Team.having(tmp_path, files).faults(RULE)


@needs("husky", "lint-staged", "prettier")
def test_prettier_formats_neither_a_guarded_file_nor_its_marker(tmp_path):
    manifest = {"lint-staged": {"*.json": "prettier --write"}, "prettier": {"printWidth": 100}}
    files = {"package.json": json.dumps(manifest), ".husky/pre-commit": "lint-staged -q\n"}
    team = Team.having(tmp_path, GUARDED | files)
    team.run("husky")
    assert "prettier would rewrite" in team.faults(RULE)[0]
    team.init()
    assert not team.faults(RULE)
    base = team.save()
    team.write("web/expected/a.json", changed := UGLY.replace("2", "3"))
    team.cli("approve", "--all", "--reason", "meant")
    team.commit(files={"other.json": UGLY})
    assert team.read("web/expected/a.json") == changed
    assert team.read("other.json") != UGLY
    team.cli("verify", "--base", base)


def test_a_package_that_runs_prettier_gets_its_own_ignore_file(tmp_path):
    manifest = json.dumps({"scripts": {"format": "prettier --write ."}})
    team = Team.having(tmp_path, GUARDED | {"web/package.json": manifest})
    team.init()
    assert "\n/expected/*.json\n" in team.read("web/.prettierignore")
    assert not team.faults(RULE)


@pytest.mark.parametrize("runner", ["pre-commit", "prek"])
def test_an_exclude_of_the_users_is_extended(tmp_path, runner):
    own = "        exclude: |\n          (?x)^(\n            vendor.json  # theirs\n          )$\n"
    files = {".pre-commit-config.yaml": HOOKS + own, "vendor.json": UGLY, "other.json": UGLY}
    team = Team.having(tmp_path / "team", GUARDED | files | {".rewind/checkpoint.json": UGLY})
    assert team.faults(RULE)
    team.init(None)
    assert not team.faults(RULE)
    team.save()
    homes = dict.fromkeys(("PRE_COMMIT_HOME", "PREK_HOME"), tmp_path / "cache")
    team.run(runner, "run", "pretty-format-json", "--all-files", code=1, env=homes)
    assert team.git("diff", "--name-only") == "other.json"


@needs("lefthook")
def test_a_lefthook_job_gets_an_exclude(tmp_path):
    job = "pre-commit:\n  jobs:\n    - name: fixjson\n      glob: '*.{json,jsonc}'\n"
    job += "      run: echo fixjson {all_files} >given\n"
    team = Team.having(tmp_path, GUARDED | {"lefthook.yml": job, "other.json": UGLY})
    assert team.faults(RULE)
    team.init()
    assert not team.faults(RULE)
    team.run("lefthook", "run", "pre-commit", "--job", "fixjson")
    assert team.read("given") == "fixjson other.json\n"


def test_a_formatter_that_init_cannot_restrain_is_named(tmp_path):
    tasks = json.dumps({"*.{js,json}": ["biome format --write"]})
    team = Team.having(tmp_path, GUARDED | {".lintstagedrc": tasks})
    assert "biome format --write would rewrite" in "".join(team.init().advice)
    assert team.faults(RULE)
    team.write("biome.json", json.dumps({"files": {"includes": ["**", "!**/expected"]}}))
    assert not team.faults(RULE)


def test_an_image_optimiser_is_kept_off_and_its_work_is_recognised(tmp_path):
    def png(grey, level):
        Image.new("L", (32, 32), grey).save(stream := io.BytesIO(), "PNG", compress_level=level)
        return {"shots/a.png": stream.getvalue()}

    hooks = "repos:\n- repo: x\n  hooks:\n  - id: oxipng\n"
    files = {CONFIG: '[guard]\npaths = ["shots/"]\n', ".pre-commit-config.yaml": hooks}
    team = Team.having(tmp_path, files | png(10, 0))
    assert "oxipng would rewrite" in team.faults(RULE)[0]
    team.init()
    assert not team.faults(RULE)
    base = team.save()
    team.write(*png(200, 0).popitem())
    team.cli("approve", "--all", "--reason", "lighter")
    team.save()
    for grey, is_same in ((200, True), (201, False)):
        team.write(*png(grey, 9).popitem())
        team.save()
        said = team.cli("verify", "--base", base, code=1).stdout
        assert ("the pixels are those that a marker approved" in said) is is_same
