"""What the self-contained HTML pages share: safe templates, and the theme."""
