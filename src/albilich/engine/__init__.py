"""A run, and the loop that works on it."""
