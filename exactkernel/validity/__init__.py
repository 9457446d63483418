"""Search only: feature maps, proofs of validity, and witnesses against it."""
