"""Readers, which parse a file's bytes into the named values that its tests expect.

They do no I/O.
"""
