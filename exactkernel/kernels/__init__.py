"""Kernels and domains: immutable values that evaluate exactly and expand as m(x)ᵀA m(z)."""
