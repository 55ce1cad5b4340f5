"""What a run has found, written for people."""
