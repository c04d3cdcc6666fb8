"""Pattern sets: reading them from files, and generating them."""
