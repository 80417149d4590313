"""One module for each forge's CI."""
