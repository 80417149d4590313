"""Turn the guard on in a repository, and tell whether it is on."""
