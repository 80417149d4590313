"""What a later failure recalls of earlier runs."""

import pytest

from golden_hooks.rewind.output import without_positions
from tests.ledger.driving import rewind
from tests.rewind.support import needs_posix

pytestmark = needs_posix


@pytest.mark.parametrize(
    "place",
    ['File "a.py", line {}, in f', "at f (/a.js:{}:7)", "a.go:{}: x", "a.sh: {}: x", "{} | x"],
)
def test_positions_are_removed(place):
    assert without_positions(place.format(9)) == without_positions(place.format(10))


@pytest.mark.parametrize("text", ["refused: localhost:{}", "expected: {}", "example.com:{}"])
def test_other_numbers_stay(text):
    assert without_positions(text.format(9)) != without_positions(text.format(10))


def test_a_slow_fix_is_verified_and_recalled_after_its_line_moves(folder):
    folder.write("app.sh", "test -e ok && exec sleep 0.3\nno-such-program || exit 3\n")
    rewind(folder, "run", "sh", "app.sh", code=3)
    folder.write("ok", "")
    rewind(folder, "recover", "1", "--change", "Add ok", "--verify-cmd", "sh app.sh")
    rewind(folder, "verify", "1", "--timeout", "20", code=143)
    rewind(folder, "verify", "1")
    folder.remove("ok")
    said = rewind(folder, "run", "sh", "app.sh", code=3).stderr
    assert "verified fix (" in said and "failed approach" not in said and "CONTRA" not in said
    folder.write("app.sh", "# a comment\n" + folder.read("app.sh"))
    said = rewind(folder, "run", "sh", "app.sh", code=3).stderr
    assert "at another line (incident 1" in said and "Add ok" in said
    assert rewind(folder, "show", "3", "--json").json["nearFixes"][0]["change"] == "Add ok"


@pytest.mark.parametrize(("switch", "is_flaky"), [("../switch", True), ("switch", False)])
def test_a_pass_between_failures_is_flaky_only_on_the_same_files(repo, switch, is_flaky):
    repo.commit(files={"t.sh": f"test -e {switch} || {{ echo broken >&2; exit 1; }}\n"})
    rewind(repo, "run", "sh", "t.sh", code=1)
    repo.write(switch, "")
    rewind(repo, "run", "sh", "t.sh")
    repo.remove(switch)
    rewind(repo, "run", "sh", "t.sh", code=1)
    assert ("1 of 3 runs passed" in rewind(repo, "patterns").stdout) == is_flaky
    rewind(repo, "verify-integrity")
