"""The settings that `golden-hooks init` writes for a repository like those of the histories."""

import functools
import random
import tempfile
from pathlib import Path

from tests.histories import model, product
from tests.histories.clone import Clone

CONFIG = ".golden/config.toml"


def settings(*, drafts, trailers):
    """The files of `.golden/`, by path, with the edits that a team would make to the config."""
    files = dict(_written_by_init())
    assert files[CONFIG].count("drafts = true") == 1, files[CONFIG]
    edited = f"drafts = {str(drafts).lower()}"
    if trailers:
        edited = f'markers = ["file", "trailer"]\n{edited}'
    files[CONFIG] = files[CONFIG].replace("drafts = true", edited)
    return files


@functools.cache
def _written_by_init():
    with tempfile.TemporaryDirectory() as folder:
        clone = Clone(Path(folder))
        clone.stage(model.starting_values(random.Random(0)))
        clone.commit()
        # `init` takes the main lines from the branches of a remote.
        clone.git("branch", "release/0")
        clone.git("remote", "add", "--fetch", "origin", ".")
        code, printed = product.run(clone, "init")
        assert code == 0, printed
        files = {f".golden/{it.name}": it.read_text() for it in Path(folder, ".golden").iterdir()}
    assert '"release/*"' in files[CONFIG], files[CONFIG]
    return files
