"""Checking the equations of a document: formats, then statements, then their values, then a verdict."""
