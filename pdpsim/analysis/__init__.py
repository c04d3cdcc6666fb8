"""Numbers about a net and its patterns. Nothing here draws or prints."""
