"""From a problem to what the loops work on: a plan, and a block of memory."""
