"""The loops that apply the equations. From the inside out: passes, trials, epochs and runs."""
