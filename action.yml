name: golden-hooks
description: Refuse undeclared rewrites of golden files, and show reviewers what changed.
branding:
  icon: lock
  color: yellow

inputs:
  scope:
    description: "`all` checks every committed baseline and ledger; `changed`, those the change reaches."
    default: all
  only:
    description: The parts to check, from `baselines,markers,ledger`.
    default: baselines,markers,ledger
  guard:
    description: Globs to guard as well as the configured ones, one on each line.
    default: ""
  shard:
    description: "`I/N`, to do only the Ith of N slices of the work."
    default: ""
  working-directory:
    description: Where the repository is checked out, relative to the workspace.
    default: .
  python:
    description: The Python that runs golden-hooks, as a path, a command or a version such as `3.13` or `3.x`.
    default: ""
  comment:
    description: "`true` keeps one comment on the pull request up to date. Needs `pull-requests: write`."
    default: "false"
  html:
    description: "`true` uploads the report as one HTML page, and links it from the job summary."
    default: "false"
  patch:
    description: "`true` uploads the new output of drifted and missing baselines, for `git apply`."
    default: "false"
  token:
    description: Fetches missing history and posts the comment. The step that runs commands lacks it.
    default: ${{ github.token }}

outputs:
  ok:
    description: "`true` if the change was judged and has no error, else `false`."
    value: ${{ steps.verify.outputs.ok || 'false' }}
  errors:
    description: The number of errors, as the report counts them.
    value: ${{ steps.verify.outputs.errors }}
  warnings:
    description: The number of warnings.
    value: ${{ steps.verify.outputs.warnings }}
  notices:
    description: The number of notices, such as approved updates.
    value: ${{ steps.verify.outputs.notices }}
  report:
    description: The path of the JSON report.
    value: ${{ steps.verify.outputs.report }}
  html:
    description: The path of the HTML page, if the input `html` is `true`.
    value: ${{ steps.verify.outputs.html }}
  patch:
    description: The path of the patch, if the input `patch` is `true` and there is new output.
    value: ${{ steps.verify.outputs.patch }}

runs:
  using: composite
  steps:
    - id: install
      name: Install golden-hooks
      shell: bash
      env:
        GOLDEN_HOOKS_ACTION_PYTHON: ${{ inputs.python }}
      run: bash "$GITHUB_ACTION_PATH/golden_hooks/hosts/github/install.sh"

    - id: fetch
      name: Fetch the history of the change
      shell: bash
      env:
        GOLDEN_HOOKS_ACTION_PYTHON: ${{ steps.install.outputs.python }}
        GOLDEN_HOOKS_ACTION_SCOPE: ${{ inputs.scope }}
        GOLDEN_HOOKS_ACTION_ONLY: ${{ inputs.only }}
        GOLDEN_HOOKS_ACTION_GUARD: ${{ inputs.guard }}
        # Git Bash would take a glob that starts with a slash for a path, and rewrite it.
        MSYS2_ENV_CONV_EXCL: GOLDEN_HOOKS_ACTION_GUARD
        GOLDEN_HOOKS_ACTION_SHARD: ${{ inputs.shard }}
        GOLDEN_HOOKS_ACTION_WORKING_DIRECTORY: ${{ inputs.working-directory }}
        GOLDEN_HOOKS_ACTION_TOKEN: ${{ inputs.token }}
      run: '"$GOLDEN_HOOKS_ACTION_PYTHON" -I -m golden_hooks.hosts.github fetch'

    - id: verify
      name: Verify
      shell: bash
      env:
        GOLDEN_HOOKS_ACTION_PYTHON: ${{ steps.install.outputs.python }}
        GOLDEN_HOOKS_ACTION_PLAN: ${{ steps.fetch.outputs.plan }}
        GOLDEN_HOOKS_ACTION_SCOPE: ${{ inputs.scope }}
        GOLDEN_HOOKS_ACTION_ONLY: ${{ inputs.only }}
        GOLDEN_HOOKS_ACTION_GUARD: ${{ inputs.guard }}
        MSYS2_ENV_CONV_EXCL: GOLDEN_HOOKS_ACTION_GUARD
        GOLDEN_HOOKS_ACTION_SHARD: ${{ inputs.shard }}
        GOLDEN_HOOKS_ACTION_WORKING_DIRECTORY: ${{ inputs.working-directory }}
        GOLDEN_HOOKS_ACTION_COMMENT: ${{ inputs.comment }}
        GOLDEN_HOOKS_ACTION_HTML: ${{ inputs.html }}
        GOLDEN_HOOKS_ACTION_PATCH: ${{ inputs.patch }}
        GOLDEN_HOOKS_SOURCE_REPOSITORY: ${{ github.action_repository }}
        GOLDEN_HOOKS_SOURCE_REF: ${{ github.action_ref }}
      run: '"$GOLDEN_HOOKS_ACTION_PYTHON" -I -m golden_hooks.hosts.github verify'

    - id: upload
      name: Upload the HTML page
      if: ${{ !cancelled() && steps.verify.outputs.html != '' }}
      continue-on-error: true
      uses: actions/upload-artifact@bbbca2ddaa5d8feaa63e36b76fdaad77386f024f # v7.0.0
      with:
        name: ${{ steps.verify.outputs.artifact }}
        path: ${{ steps.verify.outputs.html }}
        archive: false

    - id: patch
      name: Upload the patch
      if: ${{ !cancelled() && steps.verify.outputs.patch != '' }}
      continue-on-error: true
      uses: actions/upload-artifact@bbbca2ddaa5d8feaa63e36b76fdaad77386f024f # v7.0.0
      with:
        name: ${{ steps.verify.outputs.patch_name }}
        path: ${{ steps.verify.outputs.patch }}
        archive: false

    - id: link
      name: Link the HTML page
      if: ${{ !cancelled() && steps.verify.outputs.html != '' }}
      shell: bash
      env:
        GOLDEN_HOOKS_ACTION_PYTHON: ${{ steps.install.outputs.python }}
        GOLDEN_HOOKS_ACTION_PAGE_URL: ${{ steps.upload.outputs.artifact-url }}
      run: '"$GOLDEN_HOOKS_ACTION_PYTHON" -I -m golden_hooks.hosts.github link'

    - id: comment
      name: Comment on the pull request
      if: ${{ !cancelled() && inputs.comment == 'true' && steps.verify.outputs.comment != '' }}
      shell: bash
      env:
        GOLDEN_HOOKS_ACTION_PYTHON: ${{ steps.install.outputs.python }}
        GOLDEN_HOOKS_ACTION_BODY: ${{ steps.verify.outputs.comment }}
        GOLDEN_HOOKS_ACTION_FINDINGS: ${{ steps.verify.outputs.findings }}
        GOLDEN_HOOKS_ACTION_PAGE_URL: ${{ steps.upload.outputs.artifact-url }}
        GOLDEN_HOOKS_ACTION_MATRIX: ${{ toJSON(matrix) }}
        GOLDEN_HOOKS_ACTION_SCOPE: ${{ inputs.scope }}
        GOLDEN_HOOKS_ACTION_ONLY: ${{ inputs.only }}
        GOLDEN_HOOKS_ACTION_GUARD: ${{ inputs.guard }}
        MSYS2_ENV_CONV_EXCL: GOLDEN_HOOKS_ACTION_GUARD
        GOLDEN_HOOKS_ACTION_SHARD: ${{ inputs.shard }}
        GOLDEN_HOOKS_ACTION_WORKING_DIRECTORY: ${{ inputs.working-directory }}
        GOLDEN_HOOKS_ACTION_TOKEN: ${{ inputs.token }}
      run: '"$GOLDEN_HOOKS_ACTION_PYTHON" -I -m golden_hooks.hosts.github comment'
