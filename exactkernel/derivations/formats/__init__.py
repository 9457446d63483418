"""Each format as a stream of formulas, directives, macro definitions and headings."""
