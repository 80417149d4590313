"""The readers and the judges, on values."""

import contextlib
import io
import json
import random
import zipfile

import pytest
from hypothesis import given
from hypothesis import strategies as st

from golden_hooks.common.errors import ConfigError
from golden_hooks.config import parse_config
from golden_hooks.gate.browser.journey import explain, follow
from golden_hooks.gate.browser.protocol import BrowserResult
from golden_hooks.gate.browser.screenshot_check import judge_screen
from golden_hooks.gate.browser.trace_check import Call, judge_trace, read_trace
from golden_hooks.gate.commands_check import hidden_failure_notes
from golden_hooks.gate.decision import Check, Decision, read_decision
from tests.gate.project import CHECKS, needs_playwright, table

APP = "http://127.0.0.1:8000"
SOUND = BrowserResult(opened_app=True, url=f"{APP}/cart", status=200, title="Shop", text="Total 3")
GREEN = tuple(Check(name, "green", "fine") for name in CHECKS)
PASS = Decision("s", "run", "time", None, GREEN, "tree", None, None, "open", (), {"a.log": "00"})
JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.text(max_size=5),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=5), inner),
    max_leaves=5,
)


@pytest.mark.parametrize(
    ("config", "complaint"),
    [
        (table(check=["x"]), "did you mean 'checks'"),
        (table(checks="pytest"), "must be a list"),
        (table(serve="x"), "needs a url"),
        (table(url=APP), "needs a command"),
        (table(serve="x", url="https://shop.example.invalid"), "on this machine"),
        (table(serve="x", url="http://shop.example.invalid\\@localhost"), "on this machine"),
        (table(serve="x", url="localhost:3000"), "on this machine"),
        (table(serve="x", url="http://localhost:99999"), "on this machine"),
        (table(screen=False, serve="x", url=APP), "is false, but"),
        (table(journey_timeout=0), "above 0"),
        ('[gate.stories."../up"]', "cannot name a story"),
        ('[gate.stories.a]\njourney = "a/../../b.py"', "outside the repository"),
        ('[gate.stories.a]\njourny = "a.py"', "did you mean 'journey'"),
    ],
)
def test_a_wrong_config_is_refused(config, complaint):
    with pytest.raises(ConfigError, match=complaint):
        parse_config(config.encode())


@given(st.text("[]:/.{}port01localhs@%#", max_size=20))
def test_any_url_is_read_or_refused(rest):
    with contextlib.suppress(ConfigError):
        url = parse_config(table(serve="x", url=f"http://{rest}").encode()).gate.url
        assert url.startswith(("http://localhost", "http://[::"))


def picture():
    from PIL import Image

    stream = io.BytesIO()
    Image.linear_gradient("L").save(stream, "PNG")
    return stream.getvalue()


@needs_playwright
@pytest.mark.parametrize(
    ("seen", "complaint"),
    [
        ({"url": "about:blank"}, "not the app"),
        ({"url": "http://127.0.0.1:9000/"}, "not the app"),
        ({"url": "chrome-error://chromewebdata/"}, "could not load"),
        ({"status": 500}, "HTTP 500"),
        ({"overlay": "vite-error-overlay"}, "overlay"),
        ({"title": "500 - Internal Server Error"}, "an error"),
        ({"text": "Traceback (most recent call last):\n  File"}, "an error"),
        ({"text": "Something went wrong.\nTry again"}, "an error"),
        ({"heading": "Error"}, "an error"),
        ({"text": "TypeError: Failed to fetch"}, "an error"),
        ({"text": "An error occurred"}, "an error"),
        ({"text": "Error: ResizeObserver is what this story shows"}, None),
        ({"text": ""}, "blank"),
        ({"text": "Loading…"}, "blank"),
        ({"no_capture": "closed"}, "could not be captured"),
        ({"url": "http://localhost:8000/"}, None),
        ({"text": "", "has_picture": True}, None),
        ({"heading": "Error 500"}, "ignore_page_errors"),
        ({"text": "Error\nWarning\n3 rows", "heading": "ValidationError"}, None),
        ({"title": "Terror: a film"}, None),
        ({"text": "500 teas in stock"}, None),
        ({"text": "Error log\nInternal Server Error"}, None),
        ({"page_errors": ["Error: ResizeObserver loop limit"]}, None),
    ],
)
def test_what_counts_as_blank_or_an_error(seen, complaint):
    check = judge_screen(SOUND._replace(**seen), picture(), APP, ["ResizeObserver"])
    assert check.status == ("red" if complaint else "green")
    assert (complaint or "") in check.reason


@needs_playwright
def test_a_screenshot_cut_short_is_red():
    assert judge_screen(SOUND, picture()[:100], APP, []).status == "red"


def trace(*ends):
    """As older releases write one: a `goto`, then an `expect` for each of `ends`."""
    events = [{"type": "context-options"}]
    for number, end in enumerate([{}, *ends]):
        method, call = "expect" if number else "goto", {"callId": f"call@{number}"}
        events.append({"type": "before", "method": method, "params": {"isNot": False}} | call)
        events += [] if end is None else [{"type": "after"} | call | end]
    stacks = [[number, [[0, number + 1, 0, "journey"]]] for number in range(len(ends) + 1)]
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("trace.trace", "\n".join(map(json.dumps, events)))
        archive.writestr("trace.stacks", json.dumps({"files": ["j.py"], "stacks": stacks}))
    return stream.getvalue()


@pytest.mark.parametrize(
    ("end", "status"),
    [
        ({"result": {"matches": True}}, "green"),
        ({"result": {"matches": False}}, "red"),
        (None, "red"),
    ],
)
def test_an_expectation_holds_only_if_the_trace_says_so(end, status):
    assert judge_trace(SOUND, read_trace(trace(end), "j.py"), "j.py").status == status


def test_replacing_the_page_is_red():
    calls = [Call("goto", 1, False), Call("setContent", 2, False), Call("expect", 3, False)]
    assert "j.py:2 replaces the app's page" in judge_trace(SOUND, calls, "j.py").reason


def test_a_damaged_trace_is_never_a_pass():
    chance, failed = random.Random(9), trace({}, {"error": {}})
    for _ in range(2000):
        data = bytearray(failed[: chance.choice([len(failed), chance.randrange(1, len(failed))])])
        data[chance.randrange(len(data))] = chance.randrange(256)
        assert judge_trace(SOUND, read_trace(bytes(data), "j.py"), "j.py").status == "red"


@pytest.mark.parametrize(
    ("source", "complaint"),
    [
        (b"def test_it(page): ...", "write: def journey(page):"),
        (b"async def journey(page): ...", "must be a plain function"),
        (b"def journey(page): yield", "must be a plain function"),
        (b"def journey(page:", "SyntaxError"),
        (b"def journey(page, base_url): ...", "is given the page alone"),
        (b"page.goto('/')", "j.py:1: the gate starts the browser"),
        (b"def journey(page): assert page.bit_length", "cannot fail; call bit_length()"),
        (b"def journey(page): assert not page or page.bit_length", "cannot fail"),
        (b"def journey(page): assert (page == 2, 'why')", "line 1 tests a tuple"),
        (b"def journey(page): assert (n == 2 for n in [page])", "use all(...)"),
        (b"def journey(page): expect(page)", "the expect on line 1 checks nothing"),
        (b"def journey(page): expect(page).to_be_visible", "checks nothing"),
        (b"def journey(page): assert page.bit_length and page == 2", "an assertion failed"),
        (b"\xef\xbb\xbfdef journey(page):\r\n    assert page == 2\r\n", "j.py:2: assert page == 2"),
    ],
)
def test_a_faulty_journey_is_explained(tmp_path, monkeypatch, source, complaint):
    monkeypatch.syspath_prepend(tmp_path)  # So that what `follow` adds to the path is undone.
    (tmp_path / "j.py").write_bytes(source)
    with pytest.raises(Exception) as caught:
        follow(str(tmp_path / "j.py"), 1, lambda line: contextlib.nullcontext())
    assert complaint in explain(caught.value, str(tmp_path / "j.py"))[0]


def test_a_stored_decision_passes_by_its_checks_and_not_by_its_word():
    assert read_decision(PASS.to_json()) == PASS
    for checks in (GREEN[:4], (), (*GREEN[:4], Check("diff", "waived", ""))):
        stored = PASS._replace(checks=checks).to_json() | {"ok": True, "state": "passed"}
        assert not read_decision(stored).passed
    for wrong in ({"run": "../.."}, {"story": "/etc"}, {"files": {"../a": "0"}}, {"files": {}}):
        assert read_decision(PASS.to_json() | wrong) is None


@given(st.sampled_from(sorted(PASS.to_json())), JSON)
def test_any_payload_is_read_or_ignored(key, value):
    decision = read_decision(PASS.to_json() | {key: value})
    assert decision is None or decision.passed == (key != "checks")


def test_only_a_check_that_may_hide_a_failure_is_noted():
    hiding = ["pytest | tail -5", "pytest || true", "pytest; echo done", "pytest\nruff check"]
    hiding += ["pytest &", 'pytest || echo "failed"', "pytest | tail -3 >&2", "a | tee 'a log'"]
    assert len(hidden_failure_notes(hiding)) == len(hiding)
    sound = ["a && echo ok", "a | grep -q ok", "set -e\na\nb", "a \\\n -q\n", "a -k 'x | tail'"]
    assert hidden_failure_notes(sound) == []
