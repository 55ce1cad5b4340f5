"""The ways to put a task to a model."""
