"""The two checks that need a browser: `screenshot` and `trace`."""
