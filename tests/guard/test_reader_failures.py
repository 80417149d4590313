"""Whatever a reader raises concerns its own file, and no other."""

import pytest

from golden_hooks.expectations.inline.table import inline_expectations
from golden_hooks.expectations.model import ReaderFailure
from golden_hooks.expectations.table import stored_expectations
from tests.guard.project import CONFIG, GUARD, Project


def test_the_file_is_refused_until_approved_and_the_others_are_judged(tmp_path):
    project, path = Project.guarded(tmp_path / "project"), "tests/cmd/a.toml"
    project.commit(files={CONFIG: GUARD + "inline = true\n", path: 'args = "a"\nstdout = "1"\n'})
    project.write(path, "args = " + "[" * 5000 + "]" * 5000)
    project.edit("b.golden", 3)
    other = ("unmarked-update", "b.golden")
    assert set(project.verify(code=1).errors) == {("unreadable-snapshot", path), other}
    project.approve(path)
    assert project.verify(code=1).errors == [other]
    project.commit()
    assert "intended" in project.cli("log", path).stdout


@pytest.mark.parametrize(
    ("read", "path", "data"),
    [
        (inline_expectations, "a.py", b"assert a == snapshot(1)\n"),
        (stored_expectations, "a.snap", b"exports[`a 1`] = `1`;\n"),
    ],
)
def test_any_exception_is_a_failure_to_read(read, path, data):
    # No file is known to break a reader, but a view lacks the methods of bytes.
    with pytest.raises(ReaderFailure, match=r"its reader failed with \w+Error"):
        read(path, memoryview(data))
