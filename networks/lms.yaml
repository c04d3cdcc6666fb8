# A linear unit cannot fit AND exactly: tss falls to its least value, 0.25.
# Above an lrate of 0.3139 it diverges.
description: The delta (LMS) rule on AND, with a linear unit
layers:
  input: 2
  output: 1
patterns: and.pat
training:
  rule: delta
  update: epoch
  lrate: 0.1
  epochs: 100
