"""Inline snapshots: expectations that stand in a test's source, or in a transcript."""
