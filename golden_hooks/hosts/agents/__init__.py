"""The hook for coding agents. It reads one event, and replies in the format of that host."""
