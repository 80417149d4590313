"""The GitHub Action: an event in; annotations, a summary, outputs and a comment out."""
