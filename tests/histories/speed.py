"""Make a long run cheaper. Nearly all of its time goes into starting git."""

import gc
import os
import re
import shutil

from golden_hooks.git import command as git_command

_HISTORY_QUERIES = {"merge-base", "ls-tree", "diff-tree", "rev-list"}
_LAYOUT_QUERIES = {"--git-path", "--is-shallow-repository"}
_OPTION_OR_OBJECT = re.compile(r"-.*|\^?[0-9a-f]{40}(\.\.[0-9a-f]{40})?", re.DOTALL)
_REF_OPTIONS = ("--all", "--branches", "--remotes", "--tags", "--glob", "--stdin", "--fork-point")


def keep_only_variables(**variables):
    """Each variable is encoded, and each folder of PATH tried, for every process."""
    folders = dict.fromkeys(os.path.dirname(shutil.which(name)) for name in ("git", "true"))
    os.environ.clear()
    os.environ.update(variables, PATH=os.pathsep.join(folders), GIT_CONFIG_NOSYSTEM="1")


def remember_settled_answers():
    """Ask git only once in each repository about objects named by id, or about its layout."""
    run, answers = git_command.run_git, {}

    def remembering(args, cwd, env, stdin=b""):
        if not _is_settled(args):
            return run(args, cwd, env, stdin)
        if len(answers) > 10_000:
            answers.clear()
        key = args, cwd, tuple(env.items()), stdin
        if key not in answers:
            answers[key] = run(args, cwd, env, stdin)
        return answers[key]

    git_command.run_git = remembering
    gc.freeze()


def _is_settled(args):
    command, *words = args[args[0] == "--literal-pathspecs" :]
    if command == "rev-parse":
        return words[0] in _LAYOUT_QUERIES
    words = words[: words.index("--")] if "--" in words else words
    return command in _HISTORY_QUERIES and all(
        _OPTION_OR_OBJECT.fullmatch(word) and not word.startswith(_REF_OPTIONS) for word in words
    )
