"""A kernel on points, or a bare matrix: the cheapest route to its rank, spectrum and definiteness."""
