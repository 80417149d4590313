"""Add the CI job, read it back and take it out: one module for each forge, as `Forge`."""
