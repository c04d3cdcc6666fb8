"""Where names meet arrays: a spec and its patterns become a model, one for each phase."""
