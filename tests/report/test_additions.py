"""New expectations are shown to the reviewer, and counted everywhere else."""

import base64
import re

import cmarkgfm
import pytest
from cmarkgfm.cmark import Options

from golden_hooks.diff.delta import Delta
from golden_hooks.findings import Addition
from golden_hooks.report.failure_signs import failure_sign
from golden_hooks.report.formats import html, markdown
from tests.guard.project import GUARD, JEST, SNAP, inline, jest, started
from tests.report.pictures import png
from tests.report.support import rewrite, verdict_of

SHOWING = (("verify", "--format", "markdown"), ("verify", "--format", "html"), ("diff",))


def added(path, value, entry=None):
    return Addition(path, entry, Delta(None, value if isinstance(value, bytes) else value.encode()))


@pytest.fixture
def project(tmp_path):
    return started(tmp_path, {SNAP: jest(("old 1", 119))}, f"{JEST}inline = true\n")


@pytest.mark.parametrize("command", SHOWING)
def test_a_change_that_only_adds_shows_its_values_and_the_wrong_one_first(project, command):
    entries = (("old 1", 119), ("price 1", 66607), ("tax 1", '{\n  "due": NaN,\n}'))
    project.commit(files={SNAP: jest(*entries), **inline(("size", 4711))})
    shown = project.cli(*command, "--base", "main").stdout
    assert shown.index("tax 1") < shown.index("price 1") < shown.index("66607")
    assert "this value holds `NaN` in line 8" in shown and "4711" in shown
    assert "old 1" not in shown and "Nothing to review" not in shown


@pytest.mark.parametrize("command", SHOWING)
def test_they_follow_the_rewrites(project, command):
    project.commit(files={SNAP: jest(("a new one 1", "undefined"), ("old 1", 12077))})
    shown = project.cli(*command, "--base", "main", code=int(command != ("diff",))).stdout
    assert shown.index("12077") < shown.index("a new one 1")


def test_other_formats_count_them_and_the_hook_reads_none(project):
    project.commit(files={SNAP: jest(("old 1", 119), ("a 1", "undefined"), ("b 1", 2))})
    for name in ("text", "github"):
        shown = project.cli("verify", "--base", "main", "--format", name).stdout
        assert "ok: 2 new expectations\n" in shown and "undefined" not in shown
    report = project.verify("--base", "main").json
    assert (report["checked"]["new_expectations"], report["findings"]) == (2, [])
    assert project.judge(base="main").additions == ()


def test_a_new_baseline_counts_but_not_its_settings_or_the_config(repo):
    repo.commit()
    repo.write(".golden/config.toml", "[guard]\n")
    repo.cli("freeze", "total", "--cmd", "echo $((4700 + 11))")
    repo.git("add", "--all")
    shown = repo.cli("verify", "--staged", "--format", "markdown").stdout
    assert "### 1 new expectation\n" in shown and "4711" in shown
    assert "meta.json" not in shown and "config.toml" not in shown


def test_diff_shows_only_the_named_files_and_all_of_their_lines(tmp_path):
    project = started(tmp_path, {"a.golden": "a\n"}, GUARD)
    long = "".join(f"row {number}\n" for number in range(900)) + "é" * 3000
    project.commit(files={"long.golden": long, "other.golden": "other\n"})
    shown = project.cli("diff", "long.golden", "--base", "main").stdout
    assert "row 899\n" in shown and "é" * 3000 in shown and "other" not in shown
    summary = project.cli("verify", "--base", "main", "--format", "markdown").stdout
    assert "501 more lines not shown" in summary and "diff --base main\n" in summary


def test_a_known_secret_is_redacted_on_the_page(project):
    secret = "s3cr3t-value-of-the-job"
    project.commit(files={SNAP: jest(("old 1", 119), (f"uses {secret} 1", f"key {secret}"))})
    page = project.cli("verify", "--base", "main", "--format", "html", env={"API_TOKEN": secret})
    assert secret not in page.stdout and "key [" in page.stdout


def tree(text):
    child = f'{{\n    "code": undefined,\n    "text": {text},\n    "type": 2,\n  }}'
    return f'{{\n  "child": {child},\n  "type": 0,\n}}'


@pytest.mark.parametrize(
    "value",
    [
        *("", "\n", '""', "''", "\ufeffemptyString", "None", "null", "<nil>\n", "undefined"),
        *('"total": undefined,', "Hello undefined", "undefined items", "width: NaNpx", "$NaN"),
        *("'mean': nan,", '"[object Object]"', "Promise {}", "Date { NaN }", "ratio: +Inf"),
        *("<Cart object at 0x7f3a5c1d2e50>", "Hi %!s(MISSING)", "%!d(string=a)", "<no value>"),
        "[TypeError: Cannot read properties of null (reading 'x')]",
        *(tree('"undefined"'), tree('"Hi undefined"'), tree("NaN"), '{\n  "sum": undefined,\n}'),
        "thread 'main' panicked at src/main.rs:2:5:",
        'Traceback (most recent call last):\n  File "a.py"',
    ],
)
def test_values_that_look_wrong(value):
    assert failure_sign(value.encode())


@pytest.mark.parametrize(
    "value",
    [
        *("false", "[]", "{}", "0", '"parent": null,', "isNaN(x)", "banana nanny", "Infinity War"),
        *("name: string | undefined;", "error: undefined variable `x`", "x is undefined"),
        *('typeof x !== "undefined"', "if (x === undefined)", "100%!(really)", "--no-undefined_x"),
        tree('"Hi"'),
    ],
)
def test_values_that_do_not(value):
    assert failure_sign(value.encode()) is None


def test_an_empty_error_stream_is_shown_but_not_called_out():
    shown = markdown.render(verdict_of(additions=(added("a.stderr", ""), added("b.stdout", ""))))
    assert shown.count("(empty)") == 2 and shown.count("is empty") == 1
    assert shown.index("b.stdout") < shown.index("a.stderr")


@pytest.mark.parametrize("render", [markdown.render, html.render])
def test_what_looks_wrong_is_shown_wherever_it_stands_and_the_rest_is_counted(render):
    deep = "fine\n" * 200_000 + "é" * 90_000 + " total: \x1b[31mNaN\x1b[0m; " + "é" * 90_000
    many = [added(f"t/{number:04}.out", f"value {number}\n" * 50) for number in range(5000)]
    verdict = verdict_of(rewrite("a.out", "119\n", "12077\n"), additions=(*many, added("z", deep)))
    shown = render(verdict, 200_000)
    assert len(shown.encode()) <= 200_000 and "\\x" not in shown
    assert shown.index("12077") < shown.index("total: NaN;") < shown.index("value 0")
    assert "1 new value looks wrong" in shown[: shown.index("12077")]
    left_out = re.search(r"([\d,]+) more new expectations did not fit", shown)
    assert int(left_out[1].replace(",", "")) + len(re.findall(r"t/\d+\.out", shown)) == 5000
    assert "golden-hooks diff" in shown


def test_a_new_image_is_on_the_page_unless_it_is_too_large():
    image = png(patch=(0, 0, 9, 9))
    additions = (added("a.png", image), added("b.png", image + bytes(90_000)), added("c", b"\0"))
    page = html.render(verdict_of(additions=additions), 150_000)
    assert base64.b64encode(image).decode() + ")" in page and "1 picture did not fit" in page
    summary = markdown.render(verdict_of(additions=additions))
    assert "PNG image, 100x50" in summary and "binary, 1 byte" in summary


def test_text_stays_text():
    words = "```\n<script>x</script> @you ![a](b) `\n::error::x ##[group] \x07\u202e"
    verdict = verdict_of(additions=(added(words, f"{words}\nNaN", words),))
    unsafe = Options.CMARK_OPT_UNSAFE
    summary = cmarkgfm.github_flavored_markdown_to_html(markdown.render(verdict), unsafe)
    page = html.render(verdict)
    for shown in (summary, page):
        assert not re.search("<script>x|<img|[\x07\u202e]", shown)
    assert not re.search(r"(?m)^\s*::|##\[", page)


def test_a_rare_sign_comes_before_one_that_many_values_share():
    additions = (*(added(name, '"loc": undefined') for name in "abc"), added("d", "NaN"))
    shown = markdown.render(verdict_of(additions=additions))
    assert shown.index("NaN") < shown.index("undefined")
