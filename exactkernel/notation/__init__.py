"""One grammar for plain text and LaTeX (tokens, then a tree, then its meaning); and data files."""
