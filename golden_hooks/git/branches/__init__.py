"""Find the branch that work will be merged into, and the change that a push makes."""
