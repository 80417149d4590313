import pytest

from golden_hooks.common.layout import CONFIG
from golden_hooks.report.digest.callouts import callouts
from golden_hooks.report.formats import text
from tests.report.support import approved, baseline, rewrite, verdict_of

TRACEBACK = 'Traceback (most recent call last):\n  File "x.py", line 1\n'


@pytest.mark.parametrize(
    ("old", "new", "said"),
    [
        ("line\n" * 200, "line\n" * 20, ["shrank from 200 lines to 20"]),
        ("line\n" * 200, "line\n" * 150, []),
        ("a\nb\n", "a\n", []),
        ("x" * 5000, "{}", ["shrank from 5,000 bytes to 2"]),
        ("a\nb\n", "\n", ["emptied: it had 2 lines"]),
        (b"\0ab", b"", ["emptied: it had 3 bytes"]),
        (b"\x89PNG\r\n\x1a\n" + bytes(5000), b"\x89PNG\r\n\x1a\n\0", []),
        ("ok\n", TRACEBACK, ["gained a traceback"]),
        ("ok\n", "TypeError\n    at run (/app/x.js:3:9)\n", ["gained a traceback"]),
        ("ok\n", "thread 'main' panicked at src/main.rs:2:5:\n", ["gained a traceback"]),
        ("ok\n", "Exception\n\tat app.Main.run(Main.java:3)\n", ["gained a traceback"]),
        ("ok\n", "opens\n    at 10:30:00\n", []),
        (TRACEBACK, TRACEBACK + "more\n", []),
    ],
)
def test_a_suspicious_output_is_called_out(old, new, said):
    assert callouts(rewrite("a", old, new)) == said


def test_a_changed_exit_code_or_command_is_said_in_words():
    drift = rewrite("a", "x\n", "x\n", exit_codes=(0, 1))
    assert callouts(drift) == ["the exit code changed from 0 to 1"]
    meta = ".golden/a/meta.json"
    old, new = baseline("a", "x\n"), baseline("a", "x\n", "echo x", exitCode=3)
    said = " ".join(callouts(rewrite(meta, old[meta], new[meta])))
    assert "command" in said and "echo x" in said and "exit code" in said
    assert callouts(rewrite(meta, old[meta], b"\xff{")) == []


def test_a_changed_guard_is_said_in_words():
    old = 'default_branch = "main"\n[guard]\npaths = ["a/*", "b/*"]\npresets = ["go"]\n'
    new = '[guard]\npaths = ["a/*"]\nexclude = ["a/x"]\nmarkers = ["file", "trailer"]\n'
    assert callouts(rewrite(CONFIG, old, new)) == [
        "the guard drops the preset go",
        "the guard no longer covers b/*",
        "the guard now excludes a/x",
        "commit trailers now approve updates",
        "default_branch changed from main to unset",
    ]
    assert "the guard no longer covers a/*" in callouts(rewrite(CONFIG, old, None))
    assert callouts(rewrite(CONFIG, "[broken", new)) == []


def test_an_approved_update_shows_its_reason_and_what_it_rests_on():
    evidence = {"evidence": {"digest": "ab" * 32, "reference": "v1"}}
    declared = approved("a", "1\n", "2\n", "VAT rises")
    compared = approved("b", "1\n", "2\n", "VAT rises", **evidence)
    shown = text.render(verdict_of(declared, compared))
    assert "a:1: rewritten\n  reason: VAT rises (approved)\n  1   -1" in shown
    assert "basis: rests on reference evidence (digest abababababab, reference v1)" in shown
    reverted = approved("a", "1\n", "2\n", "tax; typo", statement="reverted")
    assert text.render(verdict_of(reverted)).count("tax") == 1


def test_white_space_alone_points_to_a_fixer_and_only_for_the_files_where_it_is_true():
    trimmed = [rewrite(name, "x \ny\n", "x\ny\n") for name in "ab"]
    assert "fixer" in callouts(trimmed[0])[0]
    assert callouts(approved("a", "x \n", "x\n", "trim")) == []
    odd, common = text.render(verdict_of(*trimmed, rewrite("c", "x \ny\n", "x\nz\n"))).split(
        "\n\n"
    )[:2]
    assert "+z" in odd and "white space" not in odd
    assert "! in 2 of these 3 files only white space changed, as by a fixer" in common
