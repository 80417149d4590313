"""Find credentials, and redact them from all that is stored or published."""
