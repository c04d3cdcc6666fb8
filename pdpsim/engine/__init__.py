"""Arrays in, arrays out. The engine knows no files, names or terminals."""
