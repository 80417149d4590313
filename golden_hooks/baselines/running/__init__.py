"""Produce a baseline's current output, from its command, file or folder."""
