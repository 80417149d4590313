from golden_hooks.cli.main import run

raise SystemExit(run())
