"""Worked examples, their figures, and exercises."""
