name: golden-hooks approve
description: Answer `/golden approve ID... REASON` on a pull request by committing the marker.

inputs:
  guard:
    description: The same globs as the check's input `guard`, one on each line.
    default: ""
  python:
    description: The Python that runs golden-hooks, as a path, a command or a version such as `3.13` or `3.x`.
    default: ""
  token:
    description: Reads the repository and the commenter's permission, and posts the answer.
    default: ${{ github.token }}
  push-token:
    description: Pushes the marker, so that the checks run again. If it is empty, `token` does.
    default: ""

runs:
  using: composite
  steps:
    - id: install
      name: Install golden-hooks
      shell: bash
      env:
        GOLDEN_HOOKS_ACTION_PYTHON: ${{ inputs.python }}
      run: bash "$GITHUB_ACTION_PATH/../golden_hooks/hosts/github/install.sh"

    - id: approve
      name: Answer the comment
      shell: bash
      env:
        GOLDEN_HOOKS_ACTION_PYTHON: ${{ steps.install.outputs.python }}
        GOLDEN_HOOKS_ACTION_GUARD: ${{ inputs.guard }}
        # Git Bash would take a glob that starts with a slash for a path, and rewrite it.
        MSYS2_ENV_CONV_EXCL: GOLDEN_HOOKS_ACTION_GUARD
        GOLDEN_HOOKS_ACTION_TOKEN: ${{ inputs.token }}
        GOLDEN_HOOKS_ACTION_PUSH_TOKEN: ${{ inputs.push-token }}
      run: '"$GOLDEN_HOOKS_ACTION_PYTHON" -I -m golden_hooks.hosts.github approve'
