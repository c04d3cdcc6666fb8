"""What a user writes: YAML with line numbers, its schema, and overrides from the command line."""
