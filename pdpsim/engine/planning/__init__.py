"""The step that turns a problem into what the loops work on: a plan, and a block of memory."""
