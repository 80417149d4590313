"""Record failures and their fixes, and recall them: the logic behind the `rewind` commands."""
