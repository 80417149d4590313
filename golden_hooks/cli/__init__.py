"""The command line: one thin module per command, which parses arguments and prints a report."""
