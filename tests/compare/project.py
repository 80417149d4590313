"""A repository whose program is one shell script, with a committed and an edited version."""

from tests.support import Repo

USUAL = ("--reference", "HEAD", "--corpus", "corpus/*", "--cmd", "sh prog.sh {input}")
RANDOM = "$(od -An -N6 -tx1 /dev/urandom | tr -d ' ')"


def script(**behaviour):
    """A program that prints its input, and then does what is given for an input of that text."""
    branches = "".join(f"{word}) {action} ;;\n" for word, action in behaviour.items())
    return f'read -r word < "$1"\necho "$word"\ncase "$word" in\n{branches}esac\n'


class Project(Repo):
    def versions(self, old, new, inputs=("a",)):
        """Commit `old` and a corpus, of which each file holds its name; leave `new` on disk."""
        corpus = {f"corpus/{name}": f"{name}\n" for name in inputs}
        commit = self.commit("reference", {"prog.sh": old, **corpus})
        self.write("prog.sh", f"{new}\n# edited\n")
        return commit

    def behaviours(self, **pairs):
        """For each input, what the reference does and what the candidate does. `a` just works."""
        old, new = ({name: pair[side] for name, pair in pairs.items()} for side in (0, 1))
        return self.versions(script(**old), script(**new), ("a", *pairs))

    def compare(self, *flags, code, usual=USUAL, **options):
        result = self.cli("compare", *usual, *flags, "--format", "json", code=code, **options)
        assert result.json["verdict"] == ("passed", "failed", "blocked")[code]
        assert result.json["ok"] == (code == 0)
        return result


def classes(result):
    return {case["case"].removeprefix("corpus/"): case["class"] for case in result.json["cases"]}


def finding(result, name):
    (found,) = (f for f in result.findings() if f.get("case") == f"corpus/{name}")
    return found
