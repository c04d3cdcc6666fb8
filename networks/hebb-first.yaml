# Add its weights to those of hebb-second to get hebb-superposition.
description: The Hebb rule stores one pair
layers:
  input: 4
  output: 4
patterns: hebb-first.pat
training:
  rule: hebb
  lrate: 0.25
