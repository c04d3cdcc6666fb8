"""Putting patterns through a net with no learning, and scoring what it gives."""
