"""Group and rank findings, for all formats alike."""
