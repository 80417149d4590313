"""Run commands that write files, each in a private copy of the project, and collect the files."""
