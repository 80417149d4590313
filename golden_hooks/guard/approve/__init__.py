"""What `approve`, `review`, `diff`, `log` and `prune` do."""
