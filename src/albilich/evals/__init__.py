"""Measuring models and settings on suites of problems and of labelled proofs."""
