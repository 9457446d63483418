"""Certificates as Coq proofs, which rest on none of this package's code."""
