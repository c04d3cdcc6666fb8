"""Keeping a run: as a saved run, or as a spec that holds its weights."""
