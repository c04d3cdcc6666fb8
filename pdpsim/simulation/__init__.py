"""Where names meet arrays: a spec and its patterns become a model, which is trained and tested."""
