"""A file for each kind of plot, and drawing.py to choose among them."""
