"""The pytest plugin: with `--golden`, each baseline is one test."""
