"""Reading a table: from rows of cells to columns, from columns to a plan, and so to patterns."""
