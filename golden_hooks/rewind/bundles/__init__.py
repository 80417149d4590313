"""Share recoveries between ledgers, in Rewind's bundle format."""

FORMAT = "REWIND_SHARED_RECOVERY_BUNDLE"
DEFAULT_FILE = "shared-recovery.json"
SIZE_LIMIT = 64 * 1024 * 1024
INCIDENT_LIMIT = 10_000
ENVIRONMENT_KEYS = ("platform", "arch", "nodeVersion", "nodeMajor", "osRelease")
