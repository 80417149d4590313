"""Inline snapshots: expected values written in a test's source code, or in a transcript."""
