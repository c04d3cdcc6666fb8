# The smallest net with a hidden unit: see `pdpsim trace backprop-step`.
description: One step of backprop, to work by hand
layers:
  input: 1
  hidden: {size: 1, bias: false}
  output: {size: 1, bias: false}
connections:
  - {from: input, to: hidden, weights: 0.5}
  - {from: hidden, to: output, weights: -0.5}
patterns: |
  p1   1   1
training:
  lrate: 0.5
  momentum: 0
