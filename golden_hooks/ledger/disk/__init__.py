"""Read and write a ledger in the work tree."""
