"""A client for the REST API of GitHub, which Gitea and Forgejo copy."""

from __future__ import annotations

import json
import re
import time
import urllib.error
import urllib.request
from collections.abc import Iterator
from email.message import Message
from http.client import HTTPException
from typing import NamedTuple

from golden_hooks import __version__
from golden_hooks.common.errors import GoldenHooksError

WAIT_LIMIT = 180.0
"""The most seconds to wait on rate limits in total. No step is worth a longer delay."""
PAGE_LIMIT = 100
SIZE_LIMIT = 64 * 1024 * 1024
_ATTEMPTS = 4
_TIMEOUT = 30


class ApiError(GoldenHooksError):
    """The forge could not be reached, or did not do what was asked."""


class RefusedError(ApiError):
    """The token lacks the permission."""


class Api:
    """A minimal REST client, with paging, retries and waits for rate limits."""

    def __init__(self, base: str, token: str) -> None:
        self._base = base.rstrip("/")  # On GitHub Enterprise Server it ends in /api/v3.
        self._token = token
        self._wait_left = WAIT_LIMIT

    def call(self, method: str, path: str, body: object = None) -> object:
        return _parsed(self._request(method, self._base + path, body))

    def items(self, path: str) -> Iterator[object]:
        """Everything in a paged list."""
        url = f"{self._base}{path}?per_page=100"
        for _ in range(PAGE_LIMIT):
            response = self._request("GET", url, None)
            page = _parsed(response)
            if not isinstance(page, list):
                raise ApiError(f"the API's answer for {path} is not a list")
            yield from page
            link = re.search(r'<([^<>]+)>;\s*rel="next"', response.headers.get("Link", ""))
            if link is None:
                return
            url = link[1]
            if not url.startswith(f"{self._base}/"):
                raise ApiError(f"the next page of {path} is on another server")
        raise ApiError(f"{path} has more than {PAGE_LIMIT} pages")

    def _request(self, method: str, url: str, body: object) -> _Response:
        for attempt in range(_ATTEMPTS):
            response = self._send(method, url, body)
            if response.status < 300:
                return response
            wait = _rate_limit_wait(response, attempt)
            if wait is None and response.status in (401, 403, 404):
                raise RefusedError(f"the API answered {response.status}")
            problem = (
                f"the API answered {response.status}" if wait is None else "the rate limit is hit"
            )
            # Never retry a POST after a server error, as it may have taken effect.
            if wait is None and response.status >= 500 and method != "POST":
                wait = attempt
            if wait is None or wait > self._wait_left or attempt == _ATTEMPTS - 1:
                break
            self._wait_left -= wait
            time.sleep(wait)
        raise ApiError(problem)

    def _send(self, method: str, url: str, body: object) -> _Response:
        headers = {
            "Accept": "application/vnd.github+json",
            "Content-Type": "application/json",
            "User-Agent": f"golden-hooks/{__version__}",
        }
        data = None if body is None else json.dumps(body).encode()
        try:
            request = urllib.request.Request(url, data, headers, method=method)
            request.add_unredirected_header("Authorization", f"Bearer {self._token}")
            try:
                response = urllib.request.urlopen(request, timeout=_TIMEOUT)
            except urllib.error.HTTPError as refusal:
                response = refusal
            with response:
                return _Response(response.status, response.headers, response.read(SIZE_LIMIT))
        except (OSError, HTTPException) as error:
            raise ApiError(f"cannot reach {self._base}: {error}") from error
        except ValueError:  # The error's message would reveal the token.
            raise ApiError("the token or the API's address is malformed") from None


class _Response(NamedTuple):
    status: int
    headers: Message
    body: bytes


def _rate_limit_wait(response: _Response, attempt: int) -> float | None:
    """Seconds to wait, in GitHub's order of precedence; None if this is not a rate limit."""
    if response.status not in (403, 429):
        return None
    if (seconds := _number(response, "Retry-After")) is not None:
        return seconds
    reset = _number(response, "X-RateLimit-Reset")
    if reset is not None and _number(response, "X-RateLimit-Remaining") == 0:
        return max(reset - time.time(), 0)
    if response.status == 429 or b"rate limit" in response.body.lower():
        return 60 << attempt
    return None


def _number(response: _Response, header: str) -> int | None:
    value = response.headers.get(header, "").strip()
    return int(value) if re.fullmatch("[0-9]{1,12}", value) else None


def _parsed(response: _Response) -> object:
    try:
        return json.loads(response.body)
    except (ValueError, RecursionError) as error:
        raise ApiError("the API's answer is not JSON") from error
