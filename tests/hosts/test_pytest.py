import sys
import tomllib

from tests.support import PROJECT

ENTRY_POINTS = tomllib.loads((PROJECT / "pyproject.toml").read_text())["project"]["entry-points"]
PLUGIN = ENTRY_POINTS["pytest11"]["golden-hooks"]


def pytest_in(folder, *args, code=0):
    command = (sys.executable, "-m", "pytest", "-p", PLUGIN, "-p", "no:cacheprovider", *args)
    return folder.run(*command, env={"PYTEST_DISABLE_PLUGIN_AUTOLOAD": 1}, code=code).output


def test_each_baseline_is_one_test(repo):
    repo.commit(files={"in/a": "a\n", "test_own.py": "def test_own(): pass\n"})
    repo.cli("freeze", "s", "--each", "in/*", "--cmd", "cat {input}", "--once")
    repo.write("in/b", "b\n")
    repo.write_baseline("drifts", "VAT 19\n", r"printf 'VAT 21\033[0m\n'")
    repo.write_baseline("elsewhere", "1\n", "echo 2", onlyIf="false")
    output = pytest_in(repo, "--golden", "-rs", "--strict-markers", code=1)
    assert "2 failed, 2 passed, 1 skipped" in output
    for line in ("1   -VAT 19", r"+VAT 21\x1b[0m", "in/b has no baseline", "elsewhere: --only-if"):
        assert line in output
    assert "1 passed, 4 deselected" in pytest_in(repo, "--golden", "-k", "s--a")


def test_under_xdist_a_serial_baseline_runs_alone(repo):
    for name in "abcd":
        repo.write_baseline(name, "", "mkdir busy && sleep 0.3 && rmdir busy", serial=True)
    assert "4 passed" in pytest_in(repo, "-p", "xdist.plugin", "--golden", "-n", "2")


def test_without_the_flag_nothing_is_loaded_and_no_baseline_is_an_error(folder):
    check = "import sys\ndef test_it(): assert 'golden_hooks.baselines' not in sys.modules\n"
    folder.write("test_it.py", check)
    assert "1 passed" in pytest_in(folder)
    assert "there is no baseline" in pytest_in(folder, "--golden", code=2)
    folder.write("conftest.py", "def pytest_addoption(parser): parser.addoption('--golden')\n")
    assert "1 passed" in pytest_in(folder, "--golden=theirs")
