"""Find the expected outputs that the config does not guard yet.

`gaps` is the entry point. It first detects known tools' layouts (presets). For the remaining files,
the `by_*` modules collect clues, and `suggestions` turns those into globs. `by_content` suggests
sections.
"""
