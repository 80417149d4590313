"""Expected outputs are told from inputs, fixtures and code. A `+` marks the expected ones."""

import pytest

from golden_hooks.common.globs import Globs, PathList
from golden_hooks.setup.discovery.suggestions import suggest
from golden_hooks.setup.discovery.survey import FileSurvey

UPDATING = """var update = flag.Bool("update", false, "")
os.WriteFile("testdata/" + name + ".txt", got, 0o644)"""
# The files, in which `#` stands for three test cases, and the text of some.
CASES = {
    "a suite": ("+tests/golden/expected/#.json tests/golden/cases/#.json tests/golden/run.py", {}),
    "case folders": ("test/f/#/input.js +test/f/#/output.js test/f/#/options.json", {}),
    "an output for each target": ("test/#/compose.yaml +test/#/output-k8s.yaml", {}),
    "a case about output": ("test/output-format.js test/output-format.txt test/#.js", {}),
    "a qualified folder": ("+tests/expectations-c/#.c tests/rust/#.rs", {}),
    "a mirror of the data": ("test/assets/#.y +test/known/# test/rules/#.rb", {}),
    "pairs outside the tests": (
        "data/#.hs +data/#-out.hs data/more/#.hs +data/more/#-out.hs",
        {"tests/Spec.hs": 'name ++ "-out"'},
    ),
    "icons": ("icons/#.svg icons/#-out.svg icons/dark/#.svg icons/dark/#-out.svg", {}),
    "a tree as output": ("test/#/main.js +test/#/_expected/src/main.js", {}),
    "a suite of cases": ("tests/golden/#/main.c +tests/golden/#/expected.txt", {}),
    "suffixes": ("tests/#.in +tests/#.out tests/#.c +tests/#.c.ok build/a.out", {}),
    "mirrored folders": ("tests/source/#.c +tests/colored/#.c tests/other/x.c", {}),
    "results at the top": ("test/#.xml +result/#.xml lib/#.c", {}),
    "snapshots": ("+ui_tests/snapshots/#.png db/migrations/snapshots/#.json", {}),
    "pairs": ("test/s/#.md +test/s/#.html docs/#.md docs/#.html", {"test/run.js": "f + '.html'"}),
    "pairs of unknown formats": (
        "test/#.lang +test/#.wat",
        {"test/run.py": "source = name + '.lang'\nexpected_path = name + '.wat'\n"},
    ),
    "code beside its settings": ("test/#.py test/#.rc", {"test/run.py": "expected = 'a.py'\n"}),
    "names with an underscore": ("test/#/_input.java +test/#/_output.java test/#/a.spec.ts", {}),
    "camel case": ("test/#Input.java +test/#Output.java test/Helper.java", {}),
    "camel case beside the bare name": ("test/#.kt +test/#Expected.kt test/#Result.kt", {}),
    "an output beside any entry point": ("test/#/index.js +test/#/output.js", {}),
    "camel case for formatters": ("test/#Unformatted.test +test/#Formatted.test", {}),
    "clean beside dirty": ("test/#.dirty +test/#.clean", {}),
    "expected code with no partner": ("test/data/Main.hs +test/data/#-expected.hs", {}),
    "a chart about snapshots": ("testdata/chart-snapshot/#.yaml", {}),
    "an output for each phase": ("test/#.rb +test/#.rb.parse-tree.exp", {}),
    "wordy folders": ("tests/input_files/#.c +tests/output_files/#.c", {}),
    "reference images": ("tests/#.m +tests/ReferenceImages_64/A/#.png", {}),
    "two inputs": ("test/#/input.peg test/#/input.txt", {"test/run.py": "f + '.txt'"}),
    "a case about results": ("test/#_result.sql test/#_result.opt test/other.sql", {}),
    "cases outside the tests": ("+T/#/exit-expected.txt +T/#/tags-expected.txt T/#/run.sh", {}),
    "pairs that no test reads": ("test/s/#.md test/s/#.html", {}),
    "a template's data": ("test/#.j2 test/#.json", {"test/run.py": "f + '.json'"}),
    "code about output": (
        "tests/baselines/output/test_#.py tests/test_output.py src/snapshot/#.go",
        {},
    ),
    "fixtures": ("tests/fixtures/#.json tests/inputs/refs/#.txt tests/tf/outputs.tf", {}),
    "recordings": ("tests/cassettes/test_output/#.yaml tests/cassettes/#_output.yaml", {}),
    "vendored": ("vendor/x/tests/expected/#.txt vendored_parsers/x/test/#.golden.txt", {}),
    "special characters": ("+tests/[id]/expected/#.txt", {}),
    "a file snapshot": (
        "+src/output/x src/data.json",
        {"src/a.test.ts": 'expect(a).toMatchFileSnapshot("./output/x")'},
    ),
    "a file snapshot for each case": (
        "+src/pages/#.html src/pages/#.ts",
        {"src/a.test.ts": "expect(a).toMatchFileSnapshot(\n`./pages/${name}.html`)"},
    ),
    "an input that is expected back": (
        "p/testdata/a.pem +p/testdata/b.pem",
        {"p/a_test.go": 'CertFile: "a.pem",\nWantFile: "a.pem",\nWantFile: "b.pem",'},
    ),
    "a stored git directory": (
        "testdata/git/HEAD testdata/git/refs/heads/# testdata/git/logs/refs/heads/#"
        " +testdata/expected/git/HEAD +testdata/expected/git/refs/heads/#",
        {},
    ),
    "a named file": (
        "+p/testdata/list.json p/testdata/a.json p/testdata/b.json",
        {"p/a_test.go": 'golden: "testdata/list.json",\nload("testdata/a.json")'},
    ),
    "a name that is read through a variable": (
        "test/cases/#/main.ts +test/cases/#/schema.json test/cases/tsconfig.json",
        {"test/run.ts": "const file = `${dir}/schema.json`;\nconst expected = read(file);"},
    ),
    "a variable that names inputs too": (
        "test/cases/#/a.json test/cases/#/b.json",
        {"test/run.py": 'f = "{}/a.json"\nrun(f)\nf = "{}/b.json"\nexpected = f.read_text()'},
    ),
    "an archive": ("p/testdata/a.tgz", {"p/a_test.go": 'expectFile: "testdata/a.tgz",'}),
    "trycmd's examples": (
        "+cli/examples/#.md cli/examples/#.rs cli/README.md",
        {"cli/tests/examples.rs": 'trycmd::TestCases::new().case("examples/**/*.md");'},
    ),
    "tree-sitter's corpus": (
        "+test/corpus/a.txt",
        {"test/corpus/a.txt": "===\nSum\n===\n1+1\n---\n(sum)\n", "package.json": "tree-sitter"},
    ),
    "an update flag": ("p/testdata/#.yaml +p/testdata/#.txt", {"p/a_test.go": UPDATING}),
    "pytest-regressions": (
        "+tests/test_a/test_#.yml tests/test_a/rows.yml tests/test_b/test_#.yml tests/test_b.py",
        {"tests/test_a.py": "def test_a(data_regression, datadir): ..."},
    ),
    "cases with an output section": (
        "+p/testdata/a.txt",
        {
            "p/a_test.go": UPDATING.replace(".txt", ""),
            "p/testdata/a.txt": "1+1\n-- out --\n2\n",
            "p/testdata/words/b.txt": "out\n",
        },
    ),
    "selfie": ("src/test/ATest.kt +src/test/ATest.ss src/test/lists.ss", {}),
    "cram and Perl": ("+test/a.t", {"test/a.t": "  $ echo 1\n  1\n", "t/b.t": "use Test::More;"}),
}


def suggestions(folder, paths, texts):
    for name, text in texts.items():
        folder.write(name, text)
    return suggest(FileSurvey(str(folder.path), PathList({*paths, *texts}), set(), set()))


@pytest.mark.parametrize("case", CASES)
def test_only_the_expected_outputs_are_suggested(folder, case):
    listed, texts = CASES[case]
    marked = {word.replace("#", name) for word in listed.split() for name in ("ant", "bee", "cow")}
    paths = {word.lstrip("+") for word in marked}
    found = suggestions(folder, paths, texts)
    wanted = {word[1:] for word in marked if word[0] == "+"}
    assert set(filter(Globs(it.glob for it in found).matches, {*paths, *texts})) == wanted
    assert sum(len(it.paths) for it in found) == len(wanted)
    assert len(found) <= 2


def test_a_suggestion_gives_its_count_and_evidence(folder):
    paths = [f"p/testdata/{name}.{end}" for name in "abc" for end in ("yaml", "txt")]
    [found] = suggestions(folder, paths, {"p/a_test.go": UPDATING})
    assert str(found) == (
        "p/testdata/*.txt (3 files): p/a_test.go compares with them; "
        "p/a_test.go rewrites files on `update`"
    )


def test_many_packages_share_one_glob(folder):
    paths = [f"pkg/{name}/testdata/a.{end}" for name in "abcd" for end in ("in", "want")]
    assert [it.glob for it in suggestions(folder, paths, {})] == ["**/testdata/**/*.want"]
