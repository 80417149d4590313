"""One pass through the review page in Firefox. Playwright cannot drive Debian's build."""

import socket

import pytest

from tests.programs import missing, program
from tests.report import shop

driver = pytest.importorskip("marionette_driver", reason=missing("marionette-driver"))
# It stays offline, and starts few processes.
PREFERENCES = {
    "network.dns.disabled": True,
    "dom.ipc.processPrelaunch.enabled": False,
    "browser.newtab.preload": False,
    "layout.frame_rate": 10,
}


@pytest.fixture
def firefox(tmp_path):
    found = program("firefox-esr")
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    options = {"headless": True, "prefs": PREFERENCES, "app_args": ["--offline"]}
    files = {"workspace": str(tmp_path), "gecko_log": str(tmp_path / "gecko.log")}
    browser = driver.marionette.Marionette(bin=found, port=port, **options, **files)
    try:
        browser.start_session()
        yield browser
    finally:
        browser.cleanup()


def test_an_update_is_filtered_decided_reloaded_and_copied(firefox, tmp_path):
    def press(keys):
        firefox.actions.sequence("key", "keyboard").send_keys(keys).perform()

    def text(selector):
        return firefox.find_element("css selector", selector).text

    keys, repo = driver.keys.Keys, shop.create(tmp_path / "shop")
    (page := tmp_path / "review.html").write_text(shop.page_of(repo), "utf-8")
    firefox.navigate(page.as_uri())
    press(f"/{shop.odd(47)[:5]}{keys.ENTER}")
    assert text("#matches") == "1 of 7 entries"
    press(f"r{keys.ESCAPE}naaa")
    place = text("article.current h2")
    firefox.refresh()
    assert (text("#decided"), text("article.current h2")) == ("4 of 7", place)
    press(f"aaa{keys.ENTER}it's{keys.ENTER}{keys.ESCAPE}/")
    paste = firefox.actions.sequence("key", "keyboard").key_down(keys.CONTROL).send_keys("v")
    paste.key_up(keys.CONTROL).perform()
    command = firefox.find_element("id", "filter").get_property("value")
    assert shop.refused_after(repo, command) == set()
    assert shop.odd(47) not in repo.git("diff", "main")
