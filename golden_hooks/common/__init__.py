"""Small general modules that know nothing of any feature."""
