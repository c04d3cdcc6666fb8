# An overlapping input spoils recall. The delta rule can still learn all three.
description: The Hebb rule on inputs that overlap
layers:
  input: 4
  output: 4
patterns: hebb-overlapping.pat
training:
  rule: hebb
  lrate: 0.25
