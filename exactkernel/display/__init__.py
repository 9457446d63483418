"""One model of a report, and its renderings: terminal, Markdown, LaTeX and HTML."""
