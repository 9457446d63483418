"""Search only: floating-point, modular and exact guesses at evidence about a matrix."""
