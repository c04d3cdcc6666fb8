"""Tables, plots and the report: the only code that draws."""
