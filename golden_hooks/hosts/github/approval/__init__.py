"""`/golden approve ID... REASON`, as a comment on a pull request."""
