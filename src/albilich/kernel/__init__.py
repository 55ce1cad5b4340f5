"""The rules of the proof graph: all that must be trusted for "solved" to mean what it says."""
