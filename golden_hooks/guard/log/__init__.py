"""Who changed an expectation, who approved that and why, by the rules of `verify`."""
