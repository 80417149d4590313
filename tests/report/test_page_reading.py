"""Reading the review page: folds, the filter, the list, and the reader's place."""

import functools
import re

import pytest

from golden_hooks.findings import About
from golden_hooks.report.formats import html
from tests.programs import missing
from tests.report.support import advised, rewrite, verdict_of, word

expect = pytest.importorskip("playwright.sync_api", reason=missing("playwright")).expect
PHONE = {"width": 360, "height": 700}
HIGHLIGHTED = "[...CSS.highlights.get('match')].map(String)"


@functools.cache
def long_page():
    """Fifty entries of unlike heights, and last a pattern of eight invoices."""

    def text(number, side):
        return "".join(f"{word((number, line, side))}\n" for line in range(1 + number * 7 % 23))

    singles = [rewrite(f"s{n}.txt", text(n, "old"), text(n, "new")) for n in range(50)]
    invoices = [
        rewrite(f"bills/{city}.txt", f"to {city}gate\nTax 20%\n", f"to {city}gate\nVAT 20%\n")
        for city in ("athens", "bern", "lyon", "oslo", "porto", "riga", "rome", "sofia")
    ]
    return html.render(verdict_of(*singles, *invoices))


def assert_at(page, rank):
    expect(page.locator("nav [aria-current=true]")).to_have_attribute("href", f"#e{rank}")
    expect(page.locator(f"#e{rank} h2")).to_be_in_viewport()
    expect(page.locator("nav [aria-current=true]")).to_be_in_viewport()


def test_all_that_is_shortened_unfolds_without_scripts(show):
    line = "start " + "x" * 300 + " hidden " + "y" * 300
    lines = [word(n) for n in range(600)]
    findings = [
        rewrite("wide.txt", f"{line} old\n", f"{line} new\n"),
        rewrite("tall.txt", "top\n", "top\n" + "\n".join(lines) + "\n"),
        *(rewrite(f"g{n}.txt", f"own{word(n)}\nTax\n", f"own{word(n)}\nVAT\n") for n in range(6)),
    ]
    page = show(html.render(verdict_of(*findings)), java_script_enabled=False)
    wanted = (f"{line} new", *lines, *(f"own{word(n)}" for n in range(6)))
    before = page.inner_text("main")
    assert not any(text in before for text in (wanted[0], lines[-1], wanted[-1]))
    for summary in page.locator("summary").all():
        summary.click()
    after = page.inner_text("main")
    assert [text for text in wanted if text not in after] == []
    assert page.locator(".whole").count() == 2


def test_the_filter_opens_a_member_and_ignores_the_pages_own_words(show):
    page = show(long_page())
    for own in ("unmarked", "rewritten", "approve", "became", "copy", "error"):
        page.fill("#filter", own)
        assert page.inner_text("#matches") == "0 of 51 entries"
    page.fill("#filter", "ROMEGATE vat")
    assert page.locator("article:visible").count() == 1
    member = page.locator(".member:visible")
    assert "bills/rome.txt" in member.inner_text()
    expect(member.locator(".diff ins")).to_be_in_viewport()
    assert set(page.evaluate(HIGHLIGHTED)) == {"romegate", "VAT"}
    page.fill("#filter", "")
    assert page.locator(".member [open], .others[open], .member[hidden]").count() == 0
    assert page.evaluate(HIGHLIGHTED) == []


def test_the_reader_keeps_their_place_and_the_list_follows(show):
    page = show(long_page())
    name = page.text_content("#e36 h2").partition(":")[0]
    page.keyboard.type(f"/{name}\n/")
    page.keyboard.press("Backspace")
    assert_at(page, 36)
    page.keyboard.type("bills")
    assert_at(page, 51)
    page.keyboard.press("Escape")
    assert_at(page, 36)
    page.reload()
    assert_at(page, 36)
    page.keyboard.press("j")
    assert_at(page, 37)
    page.click('nav a[href="#e40"]')
    assert_at(page, 40)
    page.evaluate("document.getElementById('e12').scrollIntoView(); scrollBy(0, -150)")
    assert_at(page, 12)
    page.reload()
    assert_at(page, 12)
    page.goto("about:blank")
    page.go_back()
    assert_at(page, 12)


@pytest.mark.parametrize("has_scripts", [True, False])
def test_on_a_phone_the_list_is_one_tap_away(show, has_scripts):
    page = show(long_page(), viewport=PHONE, java_script_enabled=has_scripts)
    for rank in (20, 3):
        expect(page.locator("nav")).to_be_hidden()
        expect(page.get_by_role("link", name="List")).to_be_in_viewport()
        page.get_by_role("link", name="List").click()
        page.click(f'nav a[href="#e{rank}"]')
        expect(page.locator(f"#e{rank} h2")).to_be_in_viewport()


def test_the_list_tells_like_names_apart(show):
    tail = "_renders_the_checkout_page_for_a_returning_customer_with_a_voucher.snap"
    paths = (f"admin{tail}", f"guest{tail}", "a/x/output.txt", "b/x/output.txt")
    findings = [rewrite(path, "old\n", f"{word(path)}\n") for path in paths]
    findings += [
        rewrite("one.snap", "old\n", f"{word(name)}\n", about=About(entry=name))
        for name in ("adds 1", "adds 2")
    ]
    names = show(html.render(verdict_of(*findings))).locator("nav .name")
    wanted = {f"{path}:1" for path in paths} | {"one.snap:1 adds 1", "one.snap:1 adds 2"}
    assert {" ".join(name.split()) for name in names.all_inner_texts()} == wanted
    assert names.evaluate_all("names => names.every(one => one.scrollWidth <= one.clientWidth)")


def test_a_no_break_space_is_copied_as_it_is(show):
    advice = "rm 'prix\u00a0net.txt'"
    page = show(html.render(verdict_of(advised(rewrite("a", "1\n", "2\n"), advice))))
    page.locator("article .hint").select_text()
    page.keyboard.press("Control+c")
    page.focus("#filter")
    page.keyboard.press("Control+v")
    assert page.input_value("#filter") == advice


def test_the_page_names_its_repository_and_revisions_and_what_it_leaves_out(repo):
    def snap(total):
        return {"a.js.snap": f"// Jest Snapshot v1\n\nexports[`sum 1`] = `{total}`;\n"}

    def said(*options):
        page = repo.cli("diff", "--guard", "*.snap", *options, "--format", "html").stdout
        return " ".join(re.sub("<[^>]*>", "", page).split())

    first = repo.commit(files=snap(1))
    repo.git("checkout", "-qb", "topic")
    second = repo.commit(files=snap(2))
    page = said("--base", "main")
    assert f"repo from {first[:10]} (base main) to {second[:10]}" in page
    assert "Only the snapshots above are shown" in page
    repo.write(*snap(3).popitem())
    assert f"repo from {second[:10]} to the work tree" in said()


def test_folded_diffs_that_do_not_fit_are_counted():
    tail = "".join(f"{word(n)} " for n in range(300))
    findings = [rewrite(f"{n}.txt", f"Tax {n} {tail}\n", f"VAT {n} {tail}\n") for n in range(40)]
    page = html.render(verdict_of(*findings), limit=200_000)
    missing = page.count("diff did not fit")
    assert len(page.encode()) <= 200_000 and 0 < missing < 39
    assert f"leaves out {missing} diffs that could be unfolded" in page
