# The classic problem that needs hidden units, from a random start.
description: Exclusive or, with two hidden units
layers:
  input: 2
  hidden: 2
  output: 1
patterns: xor.pat
training:
  rule: backprop
  update: epoch
  lrate: 0.5
  momentum: 0.9
  epochs: 1000
  ecrit: 0.04
