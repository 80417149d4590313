import shutil

import pytest

QUIET = ("--disable-background-networking", "--disable-component-update", "--disable-gpu")


@pytest.fixture(scope="module")
def browser():
    reason = "the extra `gate` is not installed"
    playwright = pytest.importorskip("playwright.sync_api", reason=reason)
    found = filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome")))
    chromium = next(found, None) or pytest.skip("Chromium is not on PATH")
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=chromium, args=QUIET)


@pytest.fixture
def show(browser, tmp_path):
    """Open a page, in a fresh profile or in `tab`. It must load no other file, and log no error."""
    files, tabs, requests, errors = [], [], set(), []

    def shown(text, tab=None, **options):
        files.append(file := tmp_path / f"review{len(files)}.html")
        file.write_text(text, "utf-8")
        if tab is None:
            tabs.append(tab := browser.new_context(**options).new_page())
            tab.set_default_timeout(20_000)
            tab.on("request", lambda request: requests.add(request.url.partition("#")[0]))
            tab.on("console", lambda message: errors.append(message.text))
            tab.on("pageerror", lambda error: errors.append(error.stack))
        tab.goto(file.as_uri())
        return tab

    yield shown
    for tab in tabs:
        tab.context.close()
    assert (requests, errors) == ({file.as_uri() for file in files}, [])
