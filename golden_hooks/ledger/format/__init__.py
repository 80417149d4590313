"""Rewind's format: events, their canonical JSON, and the records derived from them."""
