"""Create, check and update baselines, which are stored in golden-lock's format."""
