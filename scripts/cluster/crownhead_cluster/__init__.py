"""Runs the jobs of crownhead's builds and proofs on a Dask cluster."""
