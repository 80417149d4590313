from golden_hooks.cli.main import main

raise SystemExit(main())
