"""Read, write and audit ledgers in Rewind's format, and check that they are append-only."""
