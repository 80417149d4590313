"""The former home of `redact`."""

from golden_hooks.secrets.redaction import redact

__all__ = ["redact"]
