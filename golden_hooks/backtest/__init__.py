"""`backtest`: what the guard would have asked of a repository's past commits."""
