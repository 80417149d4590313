"""Readers: from a file's path and bytes to the named values that tests compare. No I/O."""
