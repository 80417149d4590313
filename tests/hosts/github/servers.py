"""Servers on the loopback interface: GitHub's API, and a private repository."""

import base64
import contextlib
import json
import os
import subprocess
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from urllib.parse import parse_qs, urlsplit

from tests.hosts.github import description
from tests.hosts.github.support import TOKEN

PUSH_TOKEN = "dummy-push-token"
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
    assert not getattr(service, "departures", None), service.departures


class CommentApi:
    """Under /api/v3, as on GitHub Enterprise Server. `faults` are answered first, by method."""

    def __init__(self):
        self.comments, self.requests = [], []
        self.faults = {"GET": [], "POST": [], "PATCH": []}
        self.user, self.writable = BOT, True
        self.departures = []
        """How the successful calls differed from GitHub's description of its API."""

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
        url = urlsplit(request.path)
        # GitHub's links to further pages name the repository by its id.
        path = url.path.removeprefix("/api/v3").replace("/repositories/1/", "/repos/o/r/")
        status, headers, value = self._route(request.command, path, url.query, body)
        if status < 300 and description.FILE.exists():
            sent = json.loads(body) if body else None
            self.departures += description.faults_of_call(
                request.command, path, sent, status, value
            )
        return status, headers, json.dumps(value).encode()

    def _route(self, method, path, query, body):
        if path == "/user":
            return (403, {}, {}) if self.user is BOT else (200, {}, self.user)
        if method == "GET" and path == "/repos/o/r/issues/7/comments":
            return self._page(parse_qs(query))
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
        following = f"{self.base}/repositories/1/issues/7/comments?per_page={size}&page={page + 1}"
        links = {"Link": f'<{following}>; rel="next"'} if len(self.comments) > page * size else {}
        return 200, links, self.comments[(page - 1) * size : page * size]


class GitHub(CommentApi):
    """Also pull request 7, the users' permissions, and the repositories in a folder."""

    def __init__(self, folder):
        super().__init__()
        self.git, self.pull = PrivateGit(folder), None

    def answer(self, request, body):
        return (super() if request.path.startswith("/api/") else self.git).answer(request, body)

    def _route(self, method, path, query, body):
        if path == "/repos/o/r/pulls/7":
            return 200, {}, self.pull
        if path.startswith("/repos/o/r/collaborators/"):
            # In a public repository, a stranger has `read`.
            return 200, {}, {"permission": "read" if "/stranger/" in path else "write"}
        return super()._route(method, path, query, body)


def _basic(token):
    return "basic " + base64.b64encode(f"x-access-token:{token}".encode()).decode()


class PrivateGit:
    """Serves the repositories in a folder to a client that sends the token exactly once."""

    HEADER = _basic(TOKEN)

    def __init__(self, folder):
        self.folder, self.pushers = folder, []
        self.before_push = lambda: None

    def answer(self, request, body):
        logins = {(_basic(token),): token for token in (TOKEN, PUSH_TOKEN)}
        if not (token := logins.get(tuple(request.headers.get_all("Authorization", ())))):
            return 400, {}, b""
        url = urlsplit(request.path)
        if url.query == "service=git-receive-pack":
            self.pushers.append(token)
            self.before_push()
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
