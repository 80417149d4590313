"""Find the expected outputs that nothing guards."""
