"""The shop, in real Chromium."""

import hashlib
import io
import json
import socket
import textwrap
import zipfile
from urllib.parse import urlsplit

import pytest

from tests.gate.project import (
    CHECKS,
    JOURNEY,
    eventually,
    failing,
    gate,
    is_gone,
    needs_chromium,
    needs_playwright,
    reason,
    shop,
    statuses,
)
from tests.programs import chromium

pytestmark = [needs_playwright, needs_chromium]
SEEN = 'expect(page.get_by_role("heading").first).to_be_visible()'


@pytest.fixture(autouse=True)
def quickest_browser(monkeypatch):
    monkeypatch.setenv("GOLDEN_HOOKS_CHROMIUM", chromium())


def journey(repo, body):
    opening = "import os, sys, time\nfrom playwright.sync_api import expect\ndef journey(page):\n"
    repo.write(JOURNEY, opening + textwrap.indent(textwrap.dedent(body).strip(), "    "))
    return repo


def test_the_shop_passes_and_leaves_its_evidence(repo, monkeypatch):
    from PIL import Image

    monkeypatch.delenv("GOLDEN_HOOKS_CHROMIUM")
    secret, written = "k3Jx9Qm2Vb7Lw4Zt", "ghp_" + "k3Jx9Qm2" * 4 + "Vb7L"
    login = 'page.goto("/?a=" + __import__("os").environ["SHOP_TOKEN"])'
    shop(repo).write(JOURNEY, repo.read(JOURNEY).replace('page.goto("/")', f"{login}  # {written}"))
    repo.git("commit", "-qm", "log in", JOURNEY)
    repo.write("app.py", f"{repo.read('app.py')}# {secret}\n")
    env = {"SHOP_TOKEN": secret}
    report = gate(repo, "--claim", "VAT is added", code=0, cwd="static", env=env)

    assert statuses(report) == dict.fromkeys(CHECKS, "green")
    assert (report["previous_state"], report["state"], report["notes"]) == ("open", "passed", [])
    assert "3 assertions held" in reason(report, "trace")
    pack = {file.name: file.read_bytes() for file in (repo / report["pack"]).iterdir()}
    assert report["files"] == {name: hashlib.sha256(pack[name]).hexdigest() for name in pack}
    picture = Image.open(io.BytesIO(pack["screenshot.png"])).convert("RGB")
    assert (picture.size, picture.getpixel((5, 5))) == ((1280, 720), (0x2F, 0x5D, 0x46))
    trace = zipfile.ZipFile(io.BytesIO(pack["trace.zip"]))
    events = [json.loads(line) for line in trace.read("trace.trace").splitlines()]
    assert "Add Teapot" in str(events) and "/?a=[REDACTED]" in str(events)
    everything = b"".join([*pack.values(), *map(trace.read, trace.namelist())])
    assert secret.encode() not in everything and written.encode() not in everything
    assert b"GET /api/cart?item=Teapot" in pack["server.log"]
    page = pack["index.html"].decode()
    for shown in (
        "The cart adds VAT",
        "VAT is added",
        "+VAT = 0.21",
        "data:image/png;base64,iVBOR",
    ):
        assert shown in page
    assert page.count('<tr class="held">') == 3
    assert repo.git("status", "--porcelain").split() == ["M", "app.py", "??", ".rewind/"]
    address = urlsplit(page.partition("<figcaption><code>")[2].partition("<")[0])
    with pytest.raises(ConnectionRefusedError):
        socket.create_connection((address.hostname, address.port))


def test_a_failed_assertion_turns_the_trace_red_alone(repo):
    shop(repo).write("app.py", repo.read("app.py").replace("0.21", "0.20"))
    repo.write(JOURNEY, repo.read(JOURNEY) + "expect.set_options(timeout=1000)\n")

    report = gate(repo)

    assert failing(report) == {"trace": "red"}
    assert f"{JOURNEY}:8: Locator expected to have text '€7.35'" in reason(report, "trace")
    assert report["notes"] == [f"this change also edits the story's journey, {JOURNEY}"]
    assert {"screenshot.png", "trace.zip"} < report["files"].keys()
    log = repo.read(f"{report['pack']}/journey.log")
    assert log.count('File "') == 1


@pytest.mark.parametrize(
    ("page", "why"),
    [
        (None, "/page.html answered with HTTP 404"),
        ('<h1 style="color: white">Hidden</h1>', "blank: the screenshot is one colour"),
        ("<nav>Shop</nav><h1>500 Internal Server Error</h1>", 'it reads "500 Internal'),
        ("<h1><img src=nope.png></h1>", "blank: it shows no text"),
        ("<h1>Cart</h1><script>cart.draw()</script>", "ReferenceError: cart is not defined"),
    ],
)
def test_a_bad_page_turns_the_screenshot_red_alone(repo, page, why):
    journey(shop(repo), f'page.goto("/page.html")\n{SEEN}')
    if page:
        repo.write("static/page.html", page)

    report = gate(repo)

    assert failing(report) == {"screenshot": "red"}
    assert why in reason(report, "screenshot")


def test_a_journey_may_end_in_a_popup_of_web_components(repo):
    shop(repo).write("static/open.html", '<a href="part.html" target="_blank">Open</a>')
    part = '<p><template shadowrootmode="open"><h1>Receipt</h1></template></p>'
    repo.write("static/part.html", part)
    body = f"""
        page.goto("/open.html")
        with page.expect_popup() as popup:
            page.get_by_text("Open").click()
        page = popup.value
        {SEEN}
        return page
    """

    assert "at /part.html" in reason(gate(journey(repo, body), code=0), "screenshot")


def test_assertions_that_cannot_be_about_the_app_do_not_count(repo):
    body = """
        expect(page.get_by_text("Error")).to_be_hidden()
        assert page.url
        page.goto("/")
        assert 1 + 1 == 2
    """

    report = gate(journey(shop(repo), body))

    assert failing(report) == {"trace": "red"}
    assert "asserted nothing" in reason(report, "trace")


def test_an_assert_of_a_locator_cannot_fail_and_is_red(repo):
    report = gate(journey(shop(repo), 'page.goto("/")\nassert page.get_by_text("Absent")'))

    assert failing(report) == {"trace": "red"}
    assert "a Locator is always true" in reason(report, "trace")


def test_a_page_that_the_journey_made_up_is_not_the_app(repo):
    body = f"""
        page.route("**/*", lambda route: route.fulfill(body="<h1>Done", content_type="text/html"))
        page.goto("/")
        {SEEN}
    """

    report = gate(journey(shop(repo), body))

    assert failing(report) == {"screenshot": "red", "trace": "red"}
    assert "did not come from the server" in reason(report, "screenshot")
    assert "never opened the app" in reason(report, "trace")
    assert "the journey answers requests in place of the server (line 4)" in report["notes"]


def test_a_caught_assertion_has_still_failed(repo):
    body = f"""
        page.goto("/")
        {SEEN}
        try:
            expect(page).to_have_title("Bakery", timeout=50)
        except AssertionError:
            pass
        try:
            assert page.title() == "Bakery"
        except AssertionError:
            pass
    """

    report = gate(journey(shop(repo), body), env={"PYTHONOPTIMIZE": "1"})

    assert failing(report) == {"trace": "red"}
    assert f"{JOURNEY}:7, and the journey went on" in reason(report, "trace")
    assert repo.read(f"{report['pack']}/index.html").count('<tr class="failed">') == 2


@pytest.mark.parametrize("leave", ["sys.exit(0)", "os._exit(0)"])
def test_a_journey_that_exits_has_not_ended(repo, leave):
    report = gate(journey(shop(repo), f'page.goto("/")\n{SEEN}\n{leave}'))

    assert failing(report)["trace"] == "red"
    assert "before its end" in reason(report, "trace")


def test_a_journey_that_hangs_is_stopped_with_the_server(repo, tmp_path):
    pid = tmp_path / "pid"
    shop(repo, journey_timeout=2, serve=f"echo $$ > {pid}; exec python app.py $PORT")

    report = gate(journey(repo, "time.sleep(600)"))

    assert failing(report) == {"screenshot": "red", "trace": "red"}
    assert "did not end within 2 s (journey_timeout)" in reason(report, "trace")
    eventually(lambda: is_gone(pid))
