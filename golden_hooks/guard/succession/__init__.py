"""Which snapshots a change leaves unread, and which new ones take their place."""
