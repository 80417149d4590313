"""One module for each tool that `init` sets up, which reads and writes that tool's files."""
