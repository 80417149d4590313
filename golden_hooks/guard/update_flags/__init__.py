"""Find update flags in test scripts and CI jobs, under which no snapshot can fail."""
