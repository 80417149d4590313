"""Follow a variable that is passed as a snapshot to the literals that the same file gives it."""
