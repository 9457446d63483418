"""Each format as a stream of formulas, directives, macro definitions and headings."""

MARKDOWN = (".md", ".markdown", ".qmd", ".rmd")
LATEX = (".tex", ".ltx", ".sty")
DOCUMENTS = (*MARKDOWN, ".tex", ".ipynb")  # what is checked in a folder
