"""The page joins the same marker and link as the summary, for what was accepted in Chromium."""

import pytest

from golden_hooks.report.formats import html
from tests.guard.project import JEST, SNAP, jest, started
from tests.programs import missing
from tests.report.test_offer import offered, refused_with

expect = pytest.importorskip("playwright.sync_api", reason=missing("playwright")).expect
ODD = "é 💶 \x7f <b>'it'</b> (#1)* 1"


def test_the_link_and_the_download_approve_what_was_accepted(show, tmp_path):
    def snapshots(word, odd, other):
        pattern = ((f"t{number} 1", word) for number in range(30))
        return {SNAP: jest(*pattern, (ODD, odd), ("other 1", other))}

    project = started(tmp_path / "project", snapshots("Tax", "yes", "red"), JEST)
    project.commit("work", snapshots("VAT", "no", "blue"))
    verdict = offered(project)
    (odd,) = (finding.id for finding in verdict.findings if finding.entry == ODD)
    page = show(html.render(verdict))

    expect(page.locator(".introduction")).to_contain_text("This check refuses")
    expect(page.get_by_text("To approve with nothing installed")).to_be_visible()

    def accept(word):
        page.keyboard.press("Escape")
        card = page.locator(f'article:has(> .diff ins:text-is("{word}"))')
        card.get_by_role("button", name="Accept").click()
        page.keyboard.press("c")

    accept("no")
    expect(page.locator("#offer-link")).to_have_attribute("href", verdict.offer.link([odd]))
    expect(page.locator("#offer-download")).to_be_disabled()

    accept("VAT")
    page.fill("#reason", 'It is "VAT" \\ 税')
    expect(page.locator("#offer-note")).to_contain_text("would be too long")
    expect(page.locator("#offer-link")).to_be_hidden()
    with page.expect_download() as download:
        page.click("#offer-download")
    path = f".golden/.updates/{download.value.suggested_filename}"
    marker = {path: download.value.path().read_bytes()}
    assert refused_with(project, marker) == ["other 1"]
    assert marker[path].decode().startswith('It is "VAT" \\ 税\n')
