"""Add to other tools' files in ways that can be taken out again, byte for byte.

What is added carries a mark in the file itself, so `uninstall` needs no record and works in any
clone. Text is spliced in, never dumped anew, so the user's comments and layout stay.
"""
