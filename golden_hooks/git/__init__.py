"""Access to git. No other package runs it."""
