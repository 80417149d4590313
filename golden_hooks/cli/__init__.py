"""Arguments in, a rendered report out: one thin module for each command."""
