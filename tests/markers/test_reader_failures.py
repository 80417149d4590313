"""Whatever a reader raises concerns its own file, and no other."""

from tests.markers.project import CONFIG, GUARD, Project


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
