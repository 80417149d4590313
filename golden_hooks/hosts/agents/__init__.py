"""The hook for coding agents: one event in, and one answer out in the host's format."""
