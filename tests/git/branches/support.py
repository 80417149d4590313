from golden_hooks.config import disk_config
from golden_hooks.git.branches.base import find_base
from golden_hooks.git.repository import Repository
from tests.guard.project import GUARD, Project

RELEASES = 'main_lines = ["release/*"]\n' + GUARD


class Published(Project):
    def publish(self, remote, *branches):
        """Add a remote that holds these branches. It has no HEAD here, as after `remote add`."""
        bare = Project.create(self.path.parent / f"{remote}.git", "--bare")
        self.git("remote", "add", remote, bare.path)
        if branches:
            self.git("push", "--no-verify", remote, *branches)
        return bare

    def push(self, *args, code=0):
        """Push through the hook, and return what was printed."""
        hook = '#!/bin/sh\ngolden-hooks hook pre-push --only markers "$@"\n'
        self.write(".git/hooks/pre-push", hook).chmod(0o755)
        return self.run("git", "push", *args, code=code).output

    def base(self):
        with Repository.discover(self.path) as repo:
            base = find_base(repo, disk_config(repo))
            return base and base._replace(ref=base.name(repo))
