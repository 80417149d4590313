"""Install the guard in a repository, and check that it is on."""
