"""What a student reads: each function is an equation of the textbook."""
