"""Install golden-hooks in a repository, check the installation, and remove it.

Start at `commands`. It goes through `parts` (hooks, CI job and so on), which pick among `tools`
(pre-commit, lefthook and so on), which change files through `edits`. `discovery` finds the expected
outputs to guard.
"""
