"""What Python users call: `Run`, `load` and `train`; and the commands that make a run again."""
