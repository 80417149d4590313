# Each hook reads the change from git itself. always_run, because pre-commit passes no deleted
# file and would otherwise skip a commit that only deletes a baseline. language_version, because a
# project's default_language_version may be older than golden-hooks needs.
- id: golden-hooks
  name: golden-hooks
  description: Refuse rewrites of snapshots and golden files that nobody has approved.
  entry: golden-hooks hook pre-commit
  language: python
  language_version: python3
  stages: [pre-commit, manual]
  always_run: true
  pass_filenames: false
  require_serial: true
  minimum_pre_commit_version: "3.2.0"

- id: golden-baselines
  name: golden-baselines
  description: Check that baselines are intact and still reproduced.
  entry: golden-hooks hook pre-commit --only baselines
  language: python
  language_version: python3
  stages: [pre-commit, manual]
  always_run: true
  pass_filenames: false
  require_serial: true
  minimum_pre_commit_version: "3.2.0"

- id: golden-markers
  name: golden-markers
  description: Refuse a rewrite of a guarded file that has no update marker.
  entry: golden-hooks hook pre-commit --only markers
  language: python
  language_version: python3
  stages: [pre-commit, manual]
  always_run: true
  pass_filenames: false
  require_serial: true
  minimum_pre_commit_version: "3.2.0"

- id: rewind-ledger
  name: rewind-ledger
  description: Check that Rewind ledgers are sound and only appended to.
  entry: golden-hooks hook pre-commit --only ledger
  language: python
  language_version: python3
  stages: [pre-commit, manual]
  always_run: true
  pass_filenames: false
  require_serial: true
  minimum_pre_commit_version: "3.2.0"

- id: golden-trailer
  name: golden-trailer
  description: Accept Golden-Update lines in the commit message as update markers.
  entry: golden-hooks hook commit-msg
  language: python
  language_version: python3
  stages: [commit-msg]
  always_run: true
  pass_filenames: true
  require_serial: true
  minimum_pre_commit_version: "3.2.0"

- id: golden-hooks-push
  name: golden-hooks-push
  description: Judge the range that is being pushed.
  entry: golden-hooks hook pre-push
  language: python
  language_version: python3
  stages: [pre-push]
  always_run: true
  pass_filenames: false
  require_serial: true
  minimum_pre_commit_version: "3.2.0"
