"""What a `[guard]` table guards without being told."""

import pytest

from tests.guard.project import CONFIG, SNAP, hook_refuses, inline, jest, started

EMPTY = "[guard]\n"


def test_a_tool_that_is_adopted_after_init_is_guarded_from_its_first_file(repo):
    repo.commit(files=inline(("a()", 1)))
    repo.cli("init", "--suggested")
    repo.commit()
    repo.commit(files={SNAP: jest(("total 1", 119))})
    repo.git("checkout", "-qb", "work")
    repo.write(SNAP, jest(("total 1", 11)))
    assert "unmarked-update" in repo.run("git", "commit", "-am", "x", code=1).output
    repo.git("commit", "--no-verify", "-am", "x")
    assert repo.verify("--base", "main", code=1).errors == [("unmarked-update", SNAP)]


@pytest.mark.parametrize(
    ("config", "refused"),
    [
        (EMPTY, [SNAP, "a.test.js"]),
        ('[guard]\npresets = ["go"]\n', [SNAP, "a.test.js"]),
        ("[guard]\ninline = false\n", [SNAP]),
        ('[guard]\nexclude = ["__snapshots__/"]\n', ["a.test.js"]),
        ('main_lines = ["main"]\n', []),
    ],
)
def test_settings_add_to_the_defaults_or_take_away(tmp_path, config, refused):
    project = started(tmp_path, {SNAP: jest(("a 1", 1)), **inline(("a()", 1))}, config)
    for name, text in {SNAP: jest(("a 1", 2)), **inline(("a()", 2))}.items():
        project.write(name, text)
    assert sorted(hook_refuses(project)) == refused


PENDING = [
    "tests/Cart.total.received.txt",
    "tests/Cart.tax.received.json",
    "tests/Cart.render.received.ts",
    "tests/more/Shop.open.received.txt",
    "src/cart_test.TestTotal.received.json",
    "src/CartTests.Files.DotNet8_0.received/a.txt",
    "out/report.received.txt",
]
LOOKALIKES = [
    "src/message.received.event.ts",
    "src/order.received.ts",
    "src/payment.received/handler.ts",
    "schemas/payment.received.json",
    "docs/mail.received.txt",
    "tests/message.received.ts",
    "tests/Cart.received.test.ts",
    "tests/fixtures/message.received.json",
]


@pytest.mark.parametrize("config", [EMPTY, '[guard]\npresets = ["approvaltests", "verify"]\n'])
def test_a_received_file_is_pending_only_where_it_can_be(tmp_path, config):
    old = ["tests/Cart.total.approved.txt", "out/report.verified.txt", "src/order.approved.ts"]
    project = started(tmp_path, dict.fromkeys(old, "1\n"), config)
    for name in (*PENDING, *LOOKALIKES):
        project.write(name, "2\n")
    assert sorted(hook_refuses(project)) == sorted(PENDING)
    assert f"`exclude` in {CONFIG}" in project.judge(staged=True).findings[0].hint
