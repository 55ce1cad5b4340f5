"""The dashboard: a page on loopback that shows a run and steers it."""
