"""Computer algebra: code that a model wrote, run in a sandbox and under caps. Start from `runner`."""
