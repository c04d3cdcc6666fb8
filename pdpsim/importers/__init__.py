"""Other simulators' projects, as specs and pattern files."""
