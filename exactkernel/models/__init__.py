"""Kernel methods. Each finds coefficients, and all share the one dual predictor."""
