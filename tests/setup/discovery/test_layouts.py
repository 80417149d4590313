"""Which layouts are guarded by default, and which presets `init` chooses for the others."""

import re

import pytest

from golden_hooks.common.globs import PathList
from golden_hooks.config import DEFAULT_GUARD
from golden_hooks.config.presets import PRESETS
from golden_hooks.guard.scope import GuardedFiles
from golden_hooks.setup.discovery.gaps import detect, guarded_among

# The preset, a snapshot, the other files of the project, and a pending file.
BY_DEFAULT = [
    ("go", "p/testdata/a.golden", "", ""),
    ("jest", "src/Button.test.tsx.snap", "", ""),
    ("jest", "__snapshots__/sub/x.test.tsx.snap", "", ""),
    ("jest", "__file_snapshots__/out.html", "", ""),
    ("syrupy", "__snapshots__/api_test/test_a.json", "", ""),
    ("insta", "src/snapshots/a__b.snap", "", "src/snapshots/a__b.snap.new"),
    ("approvaltests", "tests/a.approved.ts", "", "tests/a.received.ts"),
    ("verify", "T/A.B.verified.txt", "", "T/A.B.received.txt"),
    ("playwright", "e2e/a.spec.ts-snapshots/a.png", "", "test-results/a/a-actual.png"),
    ("testthat", "tests/testthat/_snaps/a.md", "", "tests/testthat/_snaps/a.new.md"),
    ("vitest", "__snapshots__/out.html", "", ".vitest/attachments/a.png"),
    ("syrupy-dirname", "tests/snapshots/test_a/test_b.json", "tests/test_a.py", ""),
    ("swift", "Tests/A/__Snapshots__/A/b.1.png", "", ""),
    ("node-test", "test/a.test.mjs.snapshot", "", ""),
    ("tap", "tap-snapshots/test/a.js.test.cjs", "", ""),
    ("ava", "test/snapshots/a.js.md", "test/snapshots/README.md", ""),
    ("paparazzi", "a/src/test/snapshots/images/b.png", "", "a/build/paparazzi/failures/b.png"),
    ("roborazzi", "src/testDemo/screenshots/a.png", "", "src/test/screenshots/a_compare.png"),
    ("compose", "app/src/screenshotTestDebug/reference/a.png", "", ""),
    ("flutter", "test/goldens/a.png", "pubspec.yaml", "test/failures/a_testImage.png"),
    ("egui", "tests/snapshots/a.png", "Cargo.toml a.new.png", "tests/snapshots/a.new.png"),
    ("matplotlib", "tests/baseline_images/a/b.png", "a.py", "result_images/test_a/b.png"),
    ("backstop", "backstop_data/bitmaps_reference/a.png", "", "backstop_data/bitmaps_test/a.png"),
    ("cupaloy", "p/.snapshots/TestA", "", ""),
    ("inline-snapshot", ".inline-snapshot/external/a.txt", "", ".inline-snapshot/external/a-new.c"),
    ("birdie", "birdie_snapshots/a.accepted", "a.new", "birdie_snapshots/a.new"),
    ("trycmd", "tests/cmd/a.out/b.txt", "Cargo.toml tests/cmd/a.in/b.txt", ""),
    ("compiletest", "tests/ui/a.run.stdout", "Cargo.toml tests/ui/a.rs", ""),
    ("trybuild", "tests/ui/a.stderr", "Cargo.toml tests/ui/a.rs wip/plan.md", "wip/a.stderr"),
    ("typescript", "tests/baselines/reference/a.js", "", "tests/baselines/local/a.js"),
    ("api-extractor", "a/etc/a.api.md", "", "a/temp/a.api.md"),
    ("dotnet-api", "src/A/PublicAPI.Shipped.txt", "", ""),
    ("insta", "cli/tests/reference@.md.snap", "", "cli/tests/.a.rs.pending-snap"),
    ("insta", "src/snapshots/a__b.snap.png", "", "src/snapshots/a__b.snap.new.png"),
    ("approvaltests", "b.approved.txt", "", ""),
    ("approvaltests", "cart/cart_test.TestTotal.approved.json", "", ""),
    ("verify", "src/Gen.Tests/Map.Simple#Mapper.g.verified.cs", "", ""),
    ("verify", "src/Gen/MapTests.Simple.verified/a.cs", "", ""),
]
IF_NAMED = [
    ("insta-binary", "tests/out/a.snap.png", "Cargo.toml", "tests/out/a.snap.new.png"),
    ("go-output", "cmd/testdata/output/a.txt", "go.mod cmd/output/a.go", ""),
    ("pg-regress", "expected/a.out", "sql/a.sql results/table.csv", "results/a.out"),
    ("codeql", "ql/test/a.expected", "ql/test/a.ql", "ql/test/a.actual"),
    ("dune", "test/a.expected", "dune-project", ""),
    ("kotlin-api", "a/api/a.api", "a/src/A.kt", ""),
    ("insta", "out/a.snap", "", ""),
    ("verify", "T/A.B.verified.json", "", ""),
    ("playwright", "e2e/home.feature-snapshots/a.png", "", ""),
    ("syrupy-dirname", "app/snapshots/api_test/test_b.json", "app/api_test.py", ""),
    ("cupaloy", "p/.snapshots/first", "go.mod", ""),
    ("compiletest", "tests/pass/a.stdout", "Cargo.toml", ""),
    ("trybuild", "tests/derive/a.stderr", "Cargo.toml", ""),
]
ORDINARY = [
    "src/invoice.approved.ts",
    "src/payment.received.ts",
    "tests/order.approved.test.ts",
    "snap/hello_1.0_amd64.snap",
    "tests/data/hello_1.0_arm64.snap",
    "db/snapshots/0000000000000002-00000000000186a1.snap",
    "drizzle/snapshots/0001_snapshot.json",
    "dbt/snapshots/orders.sql",
    "backup/disk.snapshot",
    ".snapshots/config.json",
    "src/test/screenshots/capture.ts",
    "src/test-results/rows/cell-diff.tsx",
    "infra/baselines/local/main.tf",
    "service/api/user.api",
    "wip/notes.md",
]


def test_every_preset_has_a_layout():
    assert {row[0] for row in (*BY_DEFAULT, *IF_NAMED)} == set(PRESETS)


@pytest.mark.parametrize("row", [*BY_DEFAULT, *IF_NAMED], ids=lambda row: row[1])
def test_a_layout_is_guarded_by_default_or_else_detected(row):
    name, snapshot, others, pending = row
    paths = [snapshot, *others.split(), *pending.split()]
    files = PathList(paths)
    detected = detect(files, guarded_among(files, DEFAULT_GUARD), ())
    assert detected == ({name: {snapshot}} if row in IF_NAMED else {})
    for presets in (tuple(detected), (name,)):
        settings = DEFAULT_GUARD._replace(presets=presets)
        reach = GuardedFiles(settings)
        assert [path for path in paths if reach.is_pending(path)] == pending.split()
        assert guarded_among(files, settings) == set(filter(reach.covers, paths)) == {snapshot}


def test_no_default_glob_is_ruled_out_by_the_quick_test():
    globs = [glob for preset in PRESETS.values() for glob in preset.anywhere]
    samples = [re.sub(r"[*?]+", "x", re.sub(r"\[(.)\w*\]", r"\1", glob)) for glob in globs]
    paths = [f"{sample}x" if sample.endswith("/") else sample for sample in samples]
    assert all(map(GuardedFiles(DEFAULT_GUARD).covers, paths))


@pytest.mark.parametrize("path", ORDINARY)
def test_an_ordinary_name_is_not_guarded_and_calls_for_no_preset(path):
    files, reach = PathList([path]), GuardedFiles(DEFAULT_GUARD)
    assert not (reach.covers(path) or guarded_among(files, DEFAULT_GUARD) or detect(files, (), ()))
    assert ".received." in path or not reach.is_pending(path)


@pytest.mark.parametrize("path", ["api/order.approved.json", "icons/user.verified.png", "a.snap"])
def test_an_ordinary_word_counts_by_default_only_among_tests(path):
    reach = GuardedFiles(DEFAULT_GUARD)
    assert not reach.covers(path) and reach.covers(f"tests/{path}")
