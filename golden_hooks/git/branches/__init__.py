"""What a branch will be merged into, and what a push changes."""
