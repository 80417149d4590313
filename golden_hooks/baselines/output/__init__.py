"""Compare and mask a command's output. Baselines and `compare` both use it."""
