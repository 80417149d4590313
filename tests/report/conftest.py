import pytest

from tests.programs import chromium, missing

QUIET = ("--disable-background-networking", "--disable-component-update", "--disable-gpu")


@pytest.fixture(scope="package")
def browser():
    reason = missing("playwright")
    playwright = pytest.importorskip("playwright.sync_api", reason=reason)
    executable = chromium()
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=executable, args=QUIET)


@pytest.fixture(scope="module")
def shared_tab(browser):
    with browser.new_context() as context:
        yield context.new_page()


@pytest.fixture
def show(browser, shared_tab, tmp_path):
    """Open a page. It must load no other file, and log no error.

    Without options it opens in the module's one tab, whose storage is cleared after each test.
    """
    files, tabs, requests, errors = [], set(), set(), []
    listeners = {
        "request": lambda request: requests.add(request.url.partition("#")[0]),
        "console": lambda message: errors.append(message.text),
        "pageerror": lambda error: errors.append(error.stack),
    }

    def shown(text, **options):
        files.append(file := tmp_path / f"review{len(files)}.html")
        file.write_text(text, "utf-8")
        tab = browser.new_context(**options).new_page() if options else shared_tab
        for event, listener in listeners.items() if tab not in tabs else ():
            tab.on(event, listener)
        tabs.add(tab)
        tab.goto(file.as_uri())
        return tab

    yield shown
    for tab in tabs - {shared_tab}:
        tab.context.close()
    if shared_tab in tabs:
        shared_tab.evaluate("localStorage.clear()")
        for event, listener in listeners.items():
            shared_tab.remove_listener(event, listener)
    assert (requests, errors) == ({file.as_uri() for file in files}, [])
