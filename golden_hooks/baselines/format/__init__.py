"""A baseline's files: their format, and reading and writing them."""
