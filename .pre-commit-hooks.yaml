- id: exactkernel
  name: check equations
  description: Finds the wrong equations in Markdown, Quarto, LaTeX and notebook files.
  entry: exactkernel check --allow-empty
  language: python
  files: '(?i)\.(md|markdown|qmd|rmd|tex|ipynb)$'
  require_serial: true
