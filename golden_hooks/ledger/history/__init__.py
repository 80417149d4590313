"""Ledgers as git records them, and how their versions relate."""
