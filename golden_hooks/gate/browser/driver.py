"""Drive Chromium through one journey, in a separate process because a journey may hang or exit."""

from __future__ import annotations

import contextlib
import json
import os
import sys
from collections.abc import Iterator

from playwright.sync_api import BrowserContext, Error, Page, Response, sync_playwright

from golden_hooks.gate.browser.journey import explain, follow, project_traceback
from golden_hooks.gate.browser.protocol import RESULT_FILE, BrowserRequest, BrowserResult, is_app
from golden_hooks.gate.decision import one_line
from golden_hooks.gate.pack import SCREENSHOT, TRACE

# Chromium itself must contact nobody: only the page under test may.
_FLAGS = (
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-gpu",
    "--disable-quic",
    "--disable-sync",
    "--no-first-run",
)
_NO_CHROMIUM = (
    "Chromium was not found on PATH; install it (apt install chromium, or: "
    "playwright install chromium), or name it in GOLDEN_HOOKS_CHROMIUM"
)
_LOOK = """() => {
  const all = root => [...root.querySelectorAll("*")].flatMap(
    e => e.shadowRoot ? [e, ...all(e.shadowRoot)] : [e]);
  const shown = all(document).filter(e => e.checkVisibility({checkOpacity: true}));
  const sized = e => { const box = e.getBoundingClientRect(); return box.width * box.height > 0; };
  const broken = e => e.matches("img") && e.complete && !e.naturalWidth;
  const overlay = shown.find(e => e.matches(
    "vite-error-overlay, #webpack-dev-server-client-overlay, [data-nextjs-dialog]"));
  const roots = shown.filter(e => e === document.body || e.parentNode instanceof ShadowRoot);
  return {
    title: document.title,
    text: roots.map(e => e.innerText ?? "").join("\\n").trim().slice(0, 2000),
    heading: (shown.find(e => e.matches("h1"))?.innerText ?? "").slice(0, 2000),
    has_picture: shown.some(e => sized(e) && !broken(e) && e.matches(
      "img, svg, canvas, video, iframe, embed, object, input, textarea, select, button")),
    overlay: overlay ? overlay.id || overlay.localName : null,
  };
}"""


class _Listener:
    """Listens to the browser while the journey drives it."""

    def __init__(self, context: BrowserContext, app: str) -> None:
        self._app = app
        self._documents: list[Response] = []
        self.asserts: list[int] = []
        self.failed_asserts: list[int] = []
        self.page_errors: list[str] = []
        context.on("response", self._note_response)
        context.on("weberror", lambda event: self._note_error(event.error))
        context.on("console", lambda message: print(f"console.{message.type}: {message.text}"))

    @contextlib.contextmanager
    def watch_assert(self, line: int) -> Iterator[None]:
        try:
            yield
        except AssertionError:
            self.failed_asserts.append(line)
            raise
        if self._documents:
            self.asserts.append(line)

    def opened_app(self) -> bool:
        return any(is_app(found.url, self._app) and _was_sent(found) for found in self._documents)

    def status(self, page: Page) -> int | None:
        documents = [found for found in self._documents if found.frame == page.main_frame]
        return documents[-1].status if documents and _was_sent(documents[-1]) else None

    def _note_response(self, response: Response) -> None:
        if response.request.is_navigation_request():
            self._documents.append(response)

    def _note_error(self, error: Error) -> None:
        print(f"uncaught in the page: {error.stack or error.message}")
        self.page_errors.append(f"{error.name or 'Error'}: {error.message}")


def _was_sent(response: Response) -> bool:
    """Whether a server sent the response, rather than the journey through `route.fulfill`."""
    try:
        return response.from_service_worker or response.server_addr() is not None
    except Error:
        return True  # Its page is closed by now, so it is not the one that is captured.


def drive(request: BrowserRequest) -> BrowserResult:
    with sync_playwright() as playwright:
        chromium = request.chromium or playwright.chromium.executable_path
        if not os.path.exists(chromium):
            return BrowserResult(no_browser=_NO_CHROMIUM)
        try:
            browser = playwright.chromium.launch(executable_path=chromium, args=_FLAGS)
        except Error as error:
            print(error)
            return BrowserResult(
                no_browser=f"{chromium} did not start: {one_line(error.message, 120)}"
            )
        with browser:
            context = browser.new_context(
                base_url=request.url,
                viewport={"width": 1280, "height": 720},
                ignore_https_errors=request.url.startswith("https:"),
            )
            context.tracing.start(screenshots=True, snapshots=True, sources=True)
            result = _watch_journey(context, request)
            try:
                context.tracing.stop(path=os.path.join(request.folder, TRACE))
            except Error as error:
                print(f"the trace could not be saved: {error}")
            return result


def _watch_journey(context: BrowserContext, request: BrowserRequest) -> BrowserResult:
    listener, page, seen = _Listener(context, request.url), context.new_page(), BrowserResult()
    try:
        last = follow(request.journey, page, listener.watch_assert)
        page = last if isinstance(last, Page) else page
    except (Exception, SystemExit) as error:
        print(project_traceback(error))
        failure, line = explain(error, request.journey)
        seen = BrowserResult(failure=failure, failed_line=line)
    seen = seen._replace(
        opened_app=listener.opened_app(),
        asserts=listener.asserts,
        failed_asserts=listener.failed_asserts,
    )
    try:
        with contextlib.suppress(Error):  # The last click may have started a navigation.
            page.wait_for_load_state(timeout=5000)
        page.screenshot(path=os.path.join(request.folder, SCREENSHOT), animations="disabled")
        seen = seen._replace(url=page.url, status=listener.status(page), **page.evaluate(_LOOK))
    except Error as error:
        return seen._replace(no_capture=one_line(error.message.partition("Call log:")[0]))
    return seen._replace(page_errors=listener.page_errors)


def main() -> None:
    request = BrowserRequest(*json.loads(sys.argv[1]))
    result = drive(request)
    with open(os.path.join(request.folder, RESULT_FILE), "w", encoding="ascii") as stream:
        json.dump(result, stream)


if __name__ == "__main__":
    main()
