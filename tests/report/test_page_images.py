"""The page's pictures, in Chromium."""

import pytest

from golden_hooks.report.formats import html
from tests.programs import missing
from tests.report.pictures import colour_at, dotted, png, screenshot
from tests.report.support import rewrite, verdict_of

playwright = pytest.importorskip("playwright.sync_api", reason=missing("playwright"))
WHITE, BLACK, CHANGED = (255, 255, 255), (0, 0, 0), (255, 0, 96)
CHEQUERS = {(169, 175, 184), (198, 202, 209)}
TALL = (1000, 6000)
CORNERS = [(100, 100), (800, 3000), (300, 5800)]
PHONE = {"width": 360, "height": 4000}  # So tall that no sticky bar covers a picture.


@pytest.fixture(scope="module")
def text():
    logo = png((400, 100), (0, 0, 0, 0), patch=(200, 0, 400, 100), ink="white", mode="RGBA")
    return html.render(
        verdict_of(
            rewrite("logo.png", logo, png((400, 100))),
            rewrite("half.png", png((900, 900)), png((900, 900), patch=(0, 0, 400, 900))),
            rewrite("tall.png", png(TALL), dotted(TALL, CORNERS)),
        )
    )


def entry(page, name):
    return page.locator("article", has_text=name)


def colours(image):
    return {colour for _, colour in image.getcolors(1 << 20)}


def test_transparency_and_each_region_show_without_scripts_on_a_phone(show, text):
    page = show(text, java_script_enabled=False, viewport=PHONE, color_scheme="dark")
    before = screenshot(entry(page, "logo.png").locator(".before"))
    assert colours(before.crop((4, 4, 60, 60))) >= CHEQUERS
    assert colours(before.crop((200, 4, 260, 60))) == {WHITE}

    tall = entry(page, "tall.png")
    canvas = tall.locator(".overview .difference").bounding_box()
    scale = TALL[0] / canvas["width"]
    outlines = [it.bounding_box() for it in tall.locator(".overview .outline").all()]
    assert [
        ((it["x"] - canvas["x"]) * scale, (it["y"] - canvas["y"]) * scale) for it in outlines
    ] == [pytest.approx(corner, abs=5) for corner in CORNERS]
    close_ups = [colour_at(frame, 0.5) for frame in tall.locator(".close-up .frame").all()]
    assert close_ups == [WHITE, BLACK, CHANGED] * 3

    tall.locator("summary", has_text="Zoom").click()
    assert tall.locator(".zoomed .after").bounding_box()["width"] == TALL[0]
    assert page.evaluate("document.documentElement.scrollWidth") == PHONE["width"]


def test_the_zoom_goes_from_change_to_change_and_keeps_its_place(show, text):
    page = show(text, viewport={"width": 800, "height": 500})
    viewport, scale = page.locator(".zoom .viewport"), page.locator(".zoom output")
    page.keyboard.type("jjj")
    place = page.evaluate("[scrollY, document.activeElement.id]")
    page.keyboard.type("zn")
    assert (scale.inner_text(), colour_at(viewport, 0.5)) == ("200%", BLACK)
    assert viewport.evaluate("it => it.scrollTop") == pytest.approx(2 * 3000, abs=250)
    page.keyboard.type("1+")
    assert (scale.inner_text(), colour_at(viewport, 0.5)) == ("400%", WHITE)
    page.keyboard.type("3")
    assert colour_at(viewport, 0.5) == CHANGED
    page.keyboard.type("-" * 9)
    assert viewport.evaluate("it => it.scrollHeight <= it.clientHeight + 1")
    page.keyboard.type("ksz")  # Only the last key is the zoom's, and it closes it.
    viewport.wait_for(state="detached")
    assert page.evaluate("[scrollY, document.activeElement.id]") == place
    assert page.locator(".slider").count() == 0

    entry(page, "tall.png").locator(".close-up .difference").last.click()
    assert viewport.evaluate("it => it.scrollTop") == pytest.approx(2 * 5800, abs=250)
    assert colour_at(viewport, 0.5) == CHANGED
    page.keyboard.press("Escape")
    entry(page, "logo.png").get_by_role("button", name="Backdrop").click(click_count=2)
    assert colour_at(entry(page, "logo.png").locator(".before"), 0.25) == BLACK


def test_the_slider_does_not_trap_the_keyboard_and_s_follows_the_scroll(show, text):
    page = show(text, viewport={"width": 1200, "height": 500})
    page.keyboard.type("jjs")
    slider = entry(page, "half.png").get_by_role("slider")
    page.keyboard.press("ArrowRight")
    assert slider.get_attribute("aria-valuenow") == "55"
    page.keyboard.press("Escape")
    assert slider.count() == 0
    page.keyboard.press("s")
    slider.click(position={"x": 9, "y": 200})
    assert colour_at(slider, 0.25) == BLACK
    page.keyboard.press("End")
    playwright.expect(page.locator("footer")).to_be_in_viewport(ratio=1)
    page.keyboard.press("s")
    assert slider.count() == 1
    assert entry(page, "tall.png").get_by_role("slider").count() == 1
    page.keyboard.press("k")
    assert page.evaluate("document.activeElement.id") == "e2"
