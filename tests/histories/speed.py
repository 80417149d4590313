"""Make a long run cheaper. Nearly all of its time goes into starting git.

The histories that pytest plays use none of this.
"""

import functools
import gc
import os
import re
import shutil
from subprocess import CompletedProcess

import pygit2

from golden_hooks.git import command as git_command

_HISTORY_QUERIES = {"merge-base", "ls-tree", "diff-tree", "rev-list"}
_OPTION_OR_OBJECT = re.compile(r"-.*|\^?[0-9a-f]{40}(\.\.[0-9a-f]{40})?", re.DOTALL)
_REF_OPTIONS = ("--all", "--branches", "--remotes", "--tags", "--glob", "--stdin", "--fork-point")


def keep_only_variables(**variables):
    """Each variable is encoded, and each folder of PATH tried, for every process."""
    folders = dict.fromkeys(os.path.dirname(shutil.which(name)) for name in ("git", "true"))
    os.environ.clear()
    os.environ.update(variables, PATH=os.pathsep.join(folders), GIT_CONFIG_NOSYSTEM="1")


def start_git_less_often():
    """Let libgit2 do the product's simplest look-ups, and ask git nothing settled twice."""
    run, answers = git_command.run_git, {}

    def answer(args, cwd, env, stdin=b""):
        if (lines := _look_up(args, cwd, env, stdin)) is not None:
            output = "".join(f"{line}\n" for line in lines).encode()
            return CompletedProcess(args, 0, output, b"")
        if not _is_settled(args):
            return run(args, cwd, env, stdin)
        if len(answers) > 10_000:
            answers.clear()
        key = args, cwd, tuple(env.items()), stdin
        if key not in answers:
            answers[key] = run(args, cwd, env, stdin)
        return answers[key]

    git_command.run_git = answer
    gc.freeze()


@functools.lru_cache(maxsize=1)
def _opened(top):
    return pygit2.Repository(top)


def _look_up(args, top, env, stdin):
    """The lines that git would print, or None to leave the question to git."""
    repo = _opened(top)
    # With these, the product looks at an index and objects of its own.
    is_redirected = "GIT_INDEX_FILE" in env or "GIT_OBJECT_DIRECTORY" in env
    try:
        match args:
            case (*_, "rev-parse", "--verify", "--end-of-options", ref):
                return [repo.revparse_single(ref).id]
            case ("rev-parse", "--abbrev-ref=strict", ref):
                return [repo.references[ref].shorthand]
            case ("merge-base", one, other) if not one.startswith("-"):
                return [repo.merge_base(*(repo.revparse_single(it).id for it in (one, other)))]
            case ("cat-file", "--buffer", "--batch-check=%(objectsize)"):
                return [len(repo[oid].read_raw()) for oid in stdin.decode().split()]
            case ("ls-files", "--unmerged", "-z") if not is_redirected:
                repo.index.read()
                return None if repo.index.conflicts else []
    except (KeyError, ValueError):
        pass
    return None


def _is_settled(args):
    command, *words = args[args[0] == "--literal-pathspecs" :]
    if command == "rev-parse":
        return words[0] == "--is-shallow-repository"
    words = words[: words.index("--")] if "--" in words else words
    return command in _HISTORY_QUERIES and all(
        _OPTION_OR_OBJECT.fullmatch(word) and not word.startswith(_REF_OPTIONS) for word in words
    )
