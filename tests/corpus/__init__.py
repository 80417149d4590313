"""Run golden-hooks on other projects' repositories: `make corpus DIR=folder-of-clones`."""
