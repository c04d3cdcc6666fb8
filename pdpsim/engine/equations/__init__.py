"""The equations of the textbook, a function for each. A student should start reading here."""
