"""Find credentials and redact them.

There are two entry points. `redaction.Redactor` is for whatever stores or publishes a command's
output: it also knows the arguments and the environment, and redacts what is merely likely.
`detection.find_secrets` is for the hook: it sees only text, and reports only what is certain.
Both use the same detectors (`tokens`, `places`, `assignments`, `commands`), so whatever the hook
would refuse is also redacted. Every detector takes time linear in the text.
"""
