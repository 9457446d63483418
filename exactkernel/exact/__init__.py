"""Exact numbers, their signs, and matrix arithmetic on FLINT."""
