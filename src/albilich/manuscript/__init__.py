"""A paper, read into its definitions, results and proofs. Parsing only: no model, and no run."""
