"""Batch experiments: many seeds, by many settings."""
