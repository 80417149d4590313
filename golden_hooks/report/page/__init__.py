"""The parts of the HTML review page."""
