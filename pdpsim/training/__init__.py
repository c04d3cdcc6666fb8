"""Training runs through their phases, one or many at a time, and what a run has come to."""
