# The inputs are orthogonal, so one matrix recalls both targets exactly.
description: The Hebb rule stores two pairs in one matrix
layers:
  input: 4
  output: 4
patterns: hebb-orthogonal.pat
training:
  rule: hebb
  lrate: 0.25
