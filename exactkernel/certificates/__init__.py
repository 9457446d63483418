"""Claims, evidence and the checker. A verdict exists only once `Verdict` has replayed its evidence."""
