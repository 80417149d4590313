"""An update to decide: 48 Jest snapshots in six files, with two patterns and five odd edits."""

import shlex

from tests.report.support import word
from tests.support import Repo

PATTERNS = {"VAT": "Tax", "Shipping": "Postage"}
"""The new and the old word of each."""
NAMES = [f"bill {number}" for number in range(48)]


def odd(number):
    """The new word of the edit that only this snapshot has."""
    return word(("new", number))


def edits_of(number):
    """The new words of a snapshot."""
    own = {odd(number)} if number in (0, 1, 9, 46, 47) else set()
    return own | ({"VAT"} if number < 44 else set()) | ({"Shipping"} if number % 3 == 1 else set())


UPDATE = {name: edits_of(number) for number, name in enumerate(NAMES) if edits_of(number)}


def files(edits):
    """The snapshot files with these edits, by the name of the snapshot."""
    found = {}
    for number, name in enumerate(NAMES):
        made = edits.get(name, ())
        lines = [f"{new if new in made else old} due" for new, old in PATTERNS.items()]
        lines.append(odd(number) if odd(number) in made else word(("old", number)))
        value = f"\nto {word(number)}\n".join(lines)
        path = f"{'ui' if number < 24 else 'api'}/__snapshots__/{number // 8}.test.js.snap"
        found.setdefault(path, "// Jest Snapshot v1\n")
        found[path] += f"\nexports[`{name} 1`] = `\n{value}\n`;\n"
    return found


def create(path):
    """A repository whose branch has committed the update."""
    repo = Repo.create(path)
    repo.commit(files={".golden/config.toml": '[guard]\npresets = ["jest"]\n', **files({})})
    repo.git("checkout", "--quiet", "-b", "topic")
    repo.commit(files=files(UPDATE))
    return repo


def page_of(repo, *names):
    return repo.cli("diff", *names, "--base", "main", "--format", "html").stdout


def refused_after(repo, command):
    """Run a command as pasted, and commit. Returns the names of the snapshots still refused."""
    repo.run("sh", "-c", command)
    repo.git("commit", "--quiet", "--allow-empty", "--message", "Decide")
    found = repo.verify("--base", "main", code=None).findings("unmarked-update")
    return {shlex.split(finding["message"])[1].removesuffix(" 1") for finding in found}
