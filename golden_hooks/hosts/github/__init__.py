"""The GitHub Action. It judges a workflow's event, and reports to the run and the pull request."""
