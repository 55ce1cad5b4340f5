"""The run file: an append-only event log in SQLite."""
