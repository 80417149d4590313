"""Which presets `init` chooses."""

import pytest

from golden_hooks.common.globs import PathList
from golden_hooks.config import GuardSettings
from golden_hooks.config.presets import PRESETS
from golden_hooks.guard.scope import GuardedFiles
from golden_hooks.setup.discovery.gaps import detect, detect_pending, guarded_among

# The preset, a snapshot, the other files of the project, and a pending file.
LAYOUTS = [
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
    ("insta-binary", "tests/out/a.snap.png", "Cargo.toml", "tests/out/a.snap.new.png"),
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
    ("matplotlib", "tests/baseline_images/a/b.png", "a.py", "tests/result_images/a/b.png"),
    ("backstop", "backstop_data/bitmaps_reference/a.png", "", "backstop_data/bitmaps_test/a.png"),
    ("cupaloy", "p/.snapshots/TestA", "", ""),
    ("inline-snapshot", ".inline-snapshot/external/a.txt", "", ".inline-snapshot/external/a-new.c"),
    ("birdie", "birdie_snapshots/a.accepted", "a.new", "birdie_snapshots/a.new"),
    ("go-output", "cmd/testdata/output/a.txt", "go.mod cmd/output/a.go", ""),
    ("trycmd", "tests/cmd/a.out/b.txt", "Cargo.toml tests/cmd/a.in/b.txt", ""),
    ("compiletest", "tests/ui/a.run.stdout", "Cargo.toml tests/ui/a.rs", ""),
    ("trybuild", "tests/ui/a.stderr", "Cargo.toml tests/ui/a.rs wip/plan.md", "wip/a.stderr"),
    ("typescript", "tests/baselines/reference/a.js", "", "tests/baselines/local/a.js"),
    ("pg-regress", "expected/a.out", "sql/a.sql results/table.csv", "results/a.out"),
    ("codeql", "ql/test/a.expected", "ql/test/a.ql", "ql/test/a.actual"),
    ("dune", "test/a.expected", "dune-project", ""),
    ("api-extractor", "a/etc/a.api.md", "", "a/temp/a.api.md"),
    ("kotlin-api", "a/api/a.api", "a/src/A.kt", ""),
    ("dotnet-api", "src/A/PublicAPI.Shipped.txt", "", ""),
]


def test_every_preset_has_a_layout():
    assert {row[0] for row in LAYOUTS} == set(PRESETS)


@pytest.mark.parametrize(("name", "snapshot", "others", "pending"), LAYOUTS)
def test_a_layout_is_detected_and_guarded(name, snapshot, others, pending):
    paths = [snapshot, *others.split(), *pending.split()]
    assert detect(PathList(paths), (), ()) == {name: {snapshot}}
    settings = GuardSettings(presets=(name,))
    reach = GuardedFiles(settings)
    assert [path for path in paths if reach.is_pending(path)] == pending.split()
    assert (
        guarded_among(PathList(paths), settings) == set(filter(reach.covers, paths)) == {snapshot}
    )


@pytest.mark.parametrize(
    "path",
    [
        "src/invoice.approved.ts",
        "src/payment.received.ts",
        "vendor/x/testdata/a.golden",
        "backup/disk.snapshot",
        "service/api/user.api",
        "wip/notes.md",
    ],
)
def test_an_ordinary_name_calls_for_no_preset(path):
    files = PathList([path])
    assert not detect(files, (), ()) and not detect_pending(files, files, ())
