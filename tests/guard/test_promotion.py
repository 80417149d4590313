"""A range that holds the commits of a main line, as when main is merged into a release."""


def test_pull_requests_that_each_passed_pass_as_one_range(project):
    def land(branch):
        project.switch(branch)
        assert project.refused("main") == []
        project.switch("main")
        project.git("merge", "--squash", branch)
        project.commit("land")

    project.git("branch", "release")
    project.branch("feature")
    project.update("a.golden", 20)
    project.branch("bump1", "main")
    project.update("a.golden", 1, "1.1")
    land("bump1")
    land("feature")
    project.branch("bump2")
    project.update("a.golden", 1, "1.2")
    land("bump2")
    assert project.refused("release") == []
