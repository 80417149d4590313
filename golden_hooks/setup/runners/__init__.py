"""Edit hook runners' configs: one module for each runner."""
