"""For each parsed language, patterns of which one occurs in any file that holds an inline snapshot.

Searching for them is much cheaper than parsing. Each starts with a literal and is searched for on
its own, because `re` is only fast with such patterns.
"""

TRIGGERS = {
    "javascript": (rb"InlineSnapshot", rb"toMatchAriaSnapshot"),
    "rust": (
        rb'@(?<=[\s,(\[{/]@)\s*+(?:r?#*+"|/[/*])',
        rb"expect\s*+!\s*+[\[({]",
        rb"str(?<!\wstr)\s*+!\s*+[\[({]",
    ),
    "python": (
        rb"snapshot(?<!\wsnapshot)(?:(?:_arg)?\s*+\(|\s++as\s)",
        rb"assertExpected(?:Raises)?Inline",
        rb"assert_expected_(?:raises_)?inline",
        rb"inline_snapshot(?:\.|\s++import\s[\w\s,(]{0,200}?\b)extra\b",
        rb"expecttest",
        rb"to_match_aria_snapshot",
    ),
    "go": (rb"autogold", rb"MatchInlineSnapshot", rb"snaps\.Inline"),
}
