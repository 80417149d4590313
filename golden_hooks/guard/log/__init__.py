"""`golden-hooks log`: who changed an expectation, who approved that, and why.

`selection` works out what was asked for, and `walk` follows it back through the history in `past`.
`changes` puts each commit to the same judge that `verify` uses.
"""
