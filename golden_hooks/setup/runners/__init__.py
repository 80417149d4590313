"""Add golden-hooks to a hook runner, and take it out: one module for each, as `HookRunner`."""
