"""A repository on the test Gitea, and its clones."""

import itertools

from tests.forges.gitea import URL, eventually
from tests.support import Repo

_NUMBERS = itertools.count(1)


class Clone(Repo):
    """A work tree whose commands, git and golden-hooks included, can reach Gitea."""

    def __init__(self, path, gitea):
        super().__init__(path)
        self.gitea = gitea

    def run(self, *command, **options):
        return super().run(*self.gitea.inside, *command, **options)


class Hosted:
    """`Hosted.create` makes a public repository of `owner`, to which `dev` may write."""

    def __init__(self, gitea, name):
        self.gitea, self.name = gitea, name
        self.url = f"{URL}/{name}"
        self.bare = gitea.home / "data" / "gitea-repositories" / f"{name}.git"

    @classmethod
    def create(cls, gitea):
        settings = {"name": f"shop{next(_NUMBERS)}", "default_branch": "main"}
        hosted = cls(gitea, gitea.api("owner", "POST", "/user/repos", settings)["full_name"])
        hosted.api("owner", "PUT", "/collaborators/dev", {"permission": "write"})
        return hosted

    def api(self, user, method, path, body=None, status=None):
        """Call the API below /repos/OWNER/NAME."""
        return self.gitea.api(user, method, f"/repos/{self.name}{path}", body, status)

    def clone(self, path, user="dev"):
        clone = Clone(path, self.gitea)
        remote = self.url.replace("//", f"//{user}:{self.gitea.tokens[user]}@")
        clone.git("clone", "--quiet", f"{remote}.git", ".")
        return clone

    def fork(self, user="stranger"):
        return Hosted(self.gitea, self.api(user, "POST", "/forks", {})["full_name"])

    def comment(self, number, user, body):
        self.api(user, "POST", f"/issues/{number}/comments", {"body": body})

    def comments(self, number):
        return [
            comment["body"] for comment in self.api("owner", "GET", f"/issues/{number}/comments")
        ]

    def tip(self, branch):
        return self.api("owner", "GET", f"/git/refs/heads/{branch}")[0]["object"]["sha"]

    def open_pull_request(self, head, user="dev"):
        """The new pull request into main. From a fork, `head` is `USER:BRANCH`."""
        return self.api(user, "POST", "/pulls", {"head": head, "base": "main", "title": head})

    def require_status(self, context):
        """Protect main, so that a pull request is merged only with this status green."""
        rule = {"rule_name": "main", "enable_push": True, "enable_status_check": True}
        self.api(
            "owner", "POST", "/branch_protections", rule | {"status_check_contexts": [context]}
        )

    def merge(self, number):
        """Squash a pull request as `dev`. Returns Gitea's refusal, or "" if it was merged."""
        path = f"/api/v1/repos/{self.name}/pulls/{number}/merge"
        sign_in = [f"Authorization: token {self.gitea.tokens['dev']}"]

        def decided():
            status, text = self.gitea.request("POST", path, {"Do": "squash"}, sign_in)
            return "try again later" not in text and (status, text)

        status, text = eventually(decided)
        return "" if status == 200 else f"{status} {text}"
