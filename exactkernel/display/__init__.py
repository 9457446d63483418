"""One model of a report, and its renderings for the terminal and for notebooks."""
