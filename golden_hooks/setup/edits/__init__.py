"""Edit other tools' files so that the edit can be undone byte for byte.

Each addition is marked in the file itself, so `uninstall` needs no record and works in any clone.
Text is inserted rather than regenerated, which keeps the user's comments and layout.
"""
