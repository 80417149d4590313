"""What `gate` and `compare` leave in a repository, and how `verify` shows it to a reviewer."""
