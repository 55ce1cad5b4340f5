"""A run's results as a paper: what its writer is given, its TeX, and how its checks stand."""
