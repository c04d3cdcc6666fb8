"""A reader for each kind of file that is not plain rows of text."""
