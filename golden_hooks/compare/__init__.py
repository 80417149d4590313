"""Replay a corpus against a reference and a candidate: passed, failed or blocked."""
