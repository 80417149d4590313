"""The review page in Chromium."""

import pytest

from golden_hooks.report.formats import html
from tests.programs import missing
from tests.report.pictures import colour_at, png
from tests.report.support import rewrite, verdict_of

playwright = pytest.importorskip("playwright.sync_api", reason=missing("playwright"))
SVG = '<svg onload="document.title = {}"><script>document.title = "ran"</script></svg>\n'


@pytest.fixture
def visit(show):
    verdict = verdict_of(
        rewrite("logo.svg", SVG.format(1), SVG.format(2)),
        rewrite("log.ansi", "\x1b[31mfailed\x1b[0m 4 job\n", "\x1b[31mfailed\x1b[0m 7 jobs\n"),
        rewrite("long/" * 30 + "a.txt", "x" * 150 + " old\n", "x" * 150 + " new\n"),
        rewrite("big.png", png((900, 500)), png((900, 500), patch=(0, 0, 450, 500))),
        rewrite("dot.png", png((900, 500)), png((900, 500), patch=(5, 5, 8, 8))),
    )
    return lambda **options: show(html.render(verdict), **options)


def test_it_reads_without_scripts_on_a_phone_in_the_dark(visit):
    size = {"width": 360, "height": 700}
    page = visit(java_script_enabled=False, viewport=size, color_scheme="dark")
    expect = playwright.expect
    expect(page.locator("body")).to_have_css("background-color", "rgb(15, 19, 24)")
    expect(page.locator(".terminal .new [style]").first).to_have_css("color", "rgb(205, 49, 49)")
    assert page.locator("button, input").filter(visible=True).count() == 0
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    big = page.locator("article", has_text="big.png")
    seen = [colour_at(big.locator(f".{side}"), 0.25) for side in ("before", "after", "difference")]
    assert seen == [(255, 255, 255), (0, 0, 0), (255, 0, 96)]


def test_keys_move_filter_and_slide(visit):
    page = visit()
    assert page.title() == "golden-hooks review: failed"
    assert page.locator("svg").count() == 0
    for key in "jjjk":
        page.keyboard.press(key)
    assert page.evaluate("document.activeElement.id") == "e2"
    page.keyboard.type("/big.png\n")
    assert page.locator("article:visible").count() == page.locator(".sheet li:visible").count() == 1
    assert page.get_by_role("status").inner_text() == "1 of 5 entries"
    page.keyboard.press("s")
    assert colour_at(page.locator(".stack"), 0.25) == (255, 255, 255)
    for _ in range(6):
        page.keyboard.press("ArrowLeft")
    assert colour_at(page.locator(".stack"), 0.25) == (0, 0, 0)
