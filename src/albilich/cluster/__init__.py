"""Computer algebra and Lean on the workers of a Dask cluster."""
