from golden_hooks.findings import Finding
from golden_hooks.git.repository import Repository
from golden_hooks.git.snapshot import Snapshot
from golden_hooks.hosts.github.judging import relocated


def test_each_line_of_the_merge_has_a_place_on_the_head(repo):
    head = repo.commit(files={"f": "a\ngone\nb\nold\nc\n"})
    merge = repo.commit(files={"f": "top\na\nb\nnew\nnewer\nc\nend\n", "only-merged": "x\n"})
    with Repository.discover(repo.path) as opened:
        sides = Snapshot.of_commit(opened, merge), Snapshot.of_commit(opened, head)

        def moved(path, line):
            return relocated(Finding("rule", "error", path, "", line), *sides).line

        assert [moved("f", line) for line in range(1, 8)] == [1, 1, 3, 4, 4, 5, 5]
        assert moved("only-merged", 1) is None
