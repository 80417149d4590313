"""A repository with one snapshot, on which init, doctor and uninstall run in this process."""

from golden_hooks.git.repository import Repository
from golden_hooks.setup.commands import diagnose, plan_init, plan_uninstall
from golden_hooks.setup.plan import InitRequest
from golden_hooks.setup.source import Origin
from tests.support import Repo

SOURCE = Origin("https://github.com/example/golden-hooks", "v1.0")
SNAPSHOT = "testdata/a.golden"


class Team(Repo):
    @classmethod
    def having(cls, path, files):
        team = cls.create(path)
        team.commit(files={SNAPSHOT: "old\n", **files})
        return team

    def init(self, source=SOURCE, **wishes):
        """Apply the edits, but install no runner. Returns the plan."""
        return self._apply(lambda repo: plan_init(repo, InitRequest(source, **wishes)))

    def uninstall(self):
        return self._apply(plan_uninstall)

    def doctor(self):
        with Repository.discover(self.path) as repo:
            return diagnose(repo)

    def faults(self, rule):
        return [found.message for found in self.doctor().findings if found.rule == rule]

    def save(self):
        self.git("add", "--all")
        self.git("commit", "--quiet", "--no-verify", "--message", "work")
        return self.git("rev-parse", "HEAD")

    def replace(self, name, old, new):
        assert old in self.read(name)
        self.write(name, self.read(name).replace(old, new))

    def own_files(self):
        """The bytes of every file but git's and those in .golden/."""
        names = {
            file.relative_to(self.path).as_posix(): data for file, data in self.state().items()
        }
        return {name: names[name] for name in names if not name.startswith((".git/", ".golden/"))}

    def _apply(self, make):
        with Repository.discover(self.path) as repo:
            plan = make(repo)
            plan.apply()
        return plan
