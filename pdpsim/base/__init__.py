"""What every part may use: errors, limits, files and notation. Nothing here knows of nets."""
