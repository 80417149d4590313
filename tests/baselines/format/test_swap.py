import itertools
import os

import pytest

from golden_hooks.baselines.format.store import names_in
from golden_hooks.baselines.format.swap import replace_files
from golden_hooks.common import system
from tests.dying import survives

OLD = {"meta.json": b"old meta", "output.txt": b"old", "stderr.txt": b"old", "NOTES": b"kept"}
NEW = {"meta.json": b"new meta", "output.txt": b"new", "NOTES": b"kept"}


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
@pytest.mark.parametrize("can_exchange", [True, False])
def test_a_kill_at_any_step_leaves_the_old_or_the_new_files(repo, monkeypatch, can_exchange):
    monkeypatch.setattr(os, "fsync", lambda _: None)  # It matters to a power cut, not to a kill.
    repo.write("a/1", "")
    repo.write("b/2", "")
    if not can_exchange:
        monkeypatch.setattr(system, "exchange", lambda one, other: False)
    elif not system.exchange(str(repo / "a"), str(repo / "b")):
        pytest.skip("this file system cannot exchange two folders")
    baseline = repo / ".golden/x"
    changes = {"meta.json": b"new meta", "output.txt": b"new", "stderr.txt": None}
    seen = []
    for step in itertools.count():
        for name, data in OLD.items():
            repo.write(f".golden/x/{name}", data)
        finished = survives(step, lambda: replace_files(str(baseline), changes))
        if not can_exchange:
            assert names_in(str(repo.path)) == ["x"]
        seen.append({file.name: file.read_bytes() for file in baseline.iterdir()})
        if finished:
            break
    assert all(state in (OLD, NEW) for state in seen)
    assert (seen[0], seen[-2], seen[-1]) == (OLD, NEW, NEW)
    leftovers = repo.git("ls-files", "--others", "--exclude-standard", ".golden/.swap-*")
    assert not [path for path in leftovers.split() if not path.endswith("/.gitignore")]
