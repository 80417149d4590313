"""One module for each hook runner."""
