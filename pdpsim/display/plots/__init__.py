"""The plots. Each kind has a file of its own, and drawing.py chooses among them."""
