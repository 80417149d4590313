"""Show findings: `views` describes a change, `digest` groups and ranks, `formats` renders."""
