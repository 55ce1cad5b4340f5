"""What to do next, as a pure function of the state and the settings."""
