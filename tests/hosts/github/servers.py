"""Servers on the loopback interface: GitHub's comment API, and a private repository."""

import base64
import contextlib
import json
import os
import subprocess
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from urllib.parse import parse_qs, urlsplit

from tests.hosts.github.support import TOKEN

BOT = {"login": "github-actions[bot]", "type": "Bot"}


class _Handler(BaseHTTPRequestHandler):
    def answer(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        status, headers, data = self.server.service.answer(self, body)
        self.send_response(status)
        for name, value in {**headers, "Content-Length": len(data)}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(data)

    do_GET = do_POST = do_PATCH = answer

    def log_message(self, *_):
        pass


@contextlib.contextmanager
def serving(service):
    with HTTPServer(("127.0.0.1", 0), _Handler) as server:
        server.service, service.url = service, f"http://127.0.0.1:{server.server_port}"
        thread = threading.Thread(target=server.serve_forever, args=(0.01,))
        thread.start()
        try:
            yield service
        finally:
            server.shutdown()
            thread.join()


class CommentApi:
    """Under /api/v3, as on GitHub Enterprise Server. `faults` are answered first, by method."""

    def __init__(self):
        self.comments, self.requests = [], []
        self.faults = {"GET": [], "POST": [], "PATCH": []}
        self.user, self.writable = BOT, True

    @property
    def base(self):
        return f"{self.url}/api/v3"

    def add(self, body, user):
        self.comments.append({"id": len(self.comments) + 1, "body": body, "user": user})
        return self.comments[-1]

    def answer(self, request, body):
        self.requests.append(request.command)
        if self.faults[request.command]:
            return self.faults[request.command].pop(0)
        if request.headers["Authorization"] != f"Bearer {TOKEN}":
            return 401, {}, b"{}"
        status, headers, value = self._route(request.command, urlsplit(request.path), body)
        return status, headers, json.dumps(value).encode()

    def _route(self, method, url, body):
        path = url.path.removeprefix("/api/v3")
        if path == "/user":
            return (403, {}, {}) if self.user is BOT else (200, {}, self.user)
        if method == "GET" and path in ("/repos/o/r/issues/7/comments", "/repositories/1/pages"):
            return self._page(parse_qs(url.query))
        if not self.writable:
            return 403, {}, {"message": "Resource not accessible by integration"}
        text = json.loads(body)["body"]
        if len(text) > 65_536:
            return 422, {}, {}
        if (method, path) == ("POST", "/repos/o/r/issues/7/comments"):
            return 201, {}, self.add(text, self.user)
        comment = self.comments[int(path.removeprefix("/repos/o/r/issues/comments/")) - 1]
        comment["body"] = text
        return 200, {}, comment

    def _page(self, query):
        size, page = int(query.get("per_page", [30])[0]), int(query.get("page", [1])[0])
        following = f"{self.base}/repositories/1/pages?per_page={size}&page={page + 1}"
        links = {"Link": f'<{following}>; rel="next"'} if len(self.comments) > page * size else {}
        return 200, links, self.comments[(page - 1) * size : page * size]


class PrivateGit:
    """Serves the repositories in a folder to a client that sends the token exactly once."""

    HEADER = "basic " + base64.b64encode(f"x-access-token:{TOKEN}".encode()).decode()

    def __init__(self, folder):
        self.folder = folder

    def answer(self, request, body):
        if request.headers.get_all("Authorization") != [self.HEADER]:
            return 400, {}, b""
        url = urlsplit(request.path)
        variables = {
            "GIT_PROJECT_ROOT": str(self.folder),
            "GIT_HTTP_EXPORT_ALL": "1",
            "GIT_PROTOCOL": request.headers.get("Git-Protocol", ""),
            "REQUEST_METHOD": request.command,
            "PATH_INFO": url.path,
            "QUERY_STRING": url.query,
            "CONTENT_TYPE": request.headers.get("Content-Type", ""),
        }
        command = ("git", "http-backend")
        done = subprocess.run(command, input=body, env=os.environ | variables, capture_output=True)
        head, _, data = done.stdout.partition(b"\r\n\r\n")
        return 200, dict(line.split(": ", 1) for line in head.decode().split("\r\n")), data
