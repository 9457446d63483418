"""The search for a proof tree. Each tactic guesses steps for one kind of formula, and the checker decides."""
