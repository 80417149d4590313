"""Failure memory: what the `rewind` commands do."""
