"""Work that writes: freezing, updating, approving and setting up."""
