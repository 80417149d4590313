from playwright.sync_api import Page, expect


def journey(page: Page):
    page.goto("/")
    page.get_by_role("button", name="Add Teapot").click()
    page.get_by_role("button", name="Add Two cups").click()
    expect(page.get_by_test_id("vat")).to_have_text("€7.35")
    expect(page.get_by_test_id("total")).to_have_text("€42.35")
    assert page.title() == "Tea shop"
