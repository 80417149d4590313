repos:
  - repo: local
    hooks:
      - id: golden-hooks
        name: golden-hooks
        entry: .venv/bin/golden-hooks hook pre-commit
        language: system
        always_run: true
        pass_filenames: false
