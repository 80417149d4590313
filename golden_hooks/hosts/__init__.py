"""The programs that call golden-hooks with an event: GitHub Actions and coding agents."""
