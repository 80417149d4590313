"""A repository with guarded files, and short ways to edit, approve and judge them."""

import hashlib
import json

from hypothesis import strategies as st

from golden_hooks import engine
from golden_hooks.git.change import select_change
from golden_hooks.git.repository import Repository
from golden_hooks.guard.approve.draft import ApprovalRequest
from golden_hooks.guard.approve.record import approve_typed
from golden_hooks.options import Options
from tests import plain_repositories
from tests.support import Repo

CONFIG = ".golden/config.toml"
GUARD = '[guard]\npaths = ["*.golden"]\n'
TRAILERS = f'{GUARD}markers = ["file", "trailer"]\n'
SNAP = "__snapshots__/a.test.js.snap"
JEST = '[guard]\npresets = ["jest"]\n'


def numbered(name, count=30):
    return "".join(f"{name} line {number}\n" for number in range(1, count + 1))


class Project(Repo):
    """Approves and judges in this process, against real git: histories need many verdicts."""

    @classmethod
    def guarded(cls, path, *flags, config=GUARD):
        project = cls.create(path, *flags)
        files = {"a.golden": numbered("a"), "b.golden": numbered("b"), "code.txt": "v1\n"}
        project.commit("start", {CONFIG: config, **files})
        return project

    def edit(self, name, line, text="edited"):
        lines = self.read(name).splitlines(keepends=True)
        lines[line - 1] = f"{text} {line}\n"
        self.write(name, "".join(lines))

    def approve(self, *names, reason="intended", base=None):
        with Repository.discover(self.path) as repo:
            paths = [str(self / name) for name in names]
            return approve_typed(repo, paths or None, ApprovalRequest(reason, base))

    def follow(self, hint, **options):
        """Run the command that ends a hint, with a reason in the placeholder's place."""
        command = hint.splitlines()[-1].rpartition("run: ")[2]
        return self.run("sh", "-c", command.replace("WHY IT CHANGED", "intended"), **options)

    def update(self, name, line, text="edited"):
        """Edit, approve and commit."""
        self.edit(name, line, text)
        self.approve(name, reason=f"{text} {line}")
        return self.commit(f"update {name}")

    def conflict(self):
        """Stop a merge of two approved edits of one line."""
        self.branch("work")
        self.update("a.golden", 3, "ours")
        self.switch("main")
        self.update("a.golden", 3, "theirs")
        self.git("merge", "work", code=1)

    def branch(self, name, start="HEAD"):
        if start == "HEAD" and plain_repositories.is_plain(self.path):
            plain_repositories.start_branch(self.path, name)
        else:
            self.git("checkout", "--quiet", "-b", name, start)

    def switch(self, name):
        self.git("checkout", "--quiet", name)

    def judge(self, *, message=None, **revisions):
        with Repository.discover(self.path) as repo:
            change = select_change(repo, **revisions)
            return engine.verify(change, Options(only=("markers",), message=message))

    def refused(self, base=None, **options):
        """The paths refused in the index, or since `base`."""
        report = self.judge(staged=base is None, base=base, **options)
        return [finding.path for finding in report.findings if finding.severity == "error"]

    def rules(self, base=None):
        return [finding.rule for finding in self.judge(staged=base is None, base=base).findings]

    def markers(self):
        return sorted((self / ".golden/.updates").glob("*.json"))

    def reasons(self, base=None):
        """The reasons that a reviewer is shown."""
        findings = self.judge(staged=base is None, base=base).findings
        return [finding.reason for finding in findings if finding.reason]

    def write_baseline(self, name, output, command="true", home="."):
        super().write_baseline(name, output, command, home)


def jest(*entries):
    rows = (f"\nexports[`{name}`] = `{value}`;\n" for name, value in entries)
    return "// Jest Snapshot v1, https://jestjs.io/docs/snapshot-testing\n" + "".join(rows)


def stored(*checks):
    """One test that asserts each (expression, value), with the values in a snapshot file."""
    body = "".join(f"  expect({expression}).toMatchSnapshot();\n" for expression, _ in checks)
    entries = ((f"t {number}", value) for number, (_, value) in enumerate(checks, 1))
    return {SNAP: jest(*entries), "a.test.js": f"test('t', () => {{\n{body}}});\n"}


def inline(*checks):
    body = "".join(f"  expect({it}).toMatchInlineSnapshot(`{value}`);\n" for it, value in checks)
    return {"a.test.js": f"test('t', () => {{\n{body}}});\n"}


def started(path, files, config=GUARD):
    """A repository whose main holds these files, on the branch `work`."""
    project = Project.create(path)
    project.commit("start", {CONFIG: config, **files})
    project.branch("work")
    return project


def approved(project, files=None, reason="intended"):
    for name, content in (files or {}).items():
        project.write(name, content)
    assert project.approve(reason=reason).markers
    return project.commit(reason)


def approved_on_main(project, files, reason="main moves on"):
    """Move main on, and come back to `work`."""
    project.switch("main")
    approved(project, files, reason)
    project.switch("work")


def hook_refuses(project):
    project.git("add", "--all")
    return project.refused()


@st.composite
def mutated(draw, data):
    start = draw(st.integers(0, len(data)))
    end = draw(st.integers(start, min(start + 8, len(data))))
    return data[:start] + draw(st.binary(max_size=4)) + data[end:]


def sealed(document):
    canonical = json.dumps(document, sort_keys=True, separators=(",", ":")).encode()
    return f".golden/.updates/x-{hashlib.sha256(canonical).hexdigest()[:12]}.json", canonical
