# Add its weights to those of hebb-first to get hebb-superposition.
description: The Hebb rule stores another pair
layers:
  input: 4
  output: 4
patterns: hebb-second.pat
training:
  rule: hebb
  lrate: 0.25
