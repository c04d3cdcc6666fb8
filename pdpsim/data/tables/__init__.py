"""Reading a table: from rows of cells to columns, from columns to a coding, and so to patterns.

A coding is the record of how a table's columns become a net's units.
"""
