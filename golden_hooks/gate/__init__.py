"""The evidence gate: a story passes only with proof of what a user sees."""
