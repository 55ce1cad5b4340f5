"""What each role is told, which tools it has and what it may reply."""
