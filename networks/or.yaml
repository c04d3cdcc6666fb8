# Small enough to work by hand: see `pdpsim trace or`.
description: The perceptron rule on OR
layers:
  input: 2
  output: {size: 1, threshold: 1}
connections:
  - {from: input, to: output, weights: [[0.2, 0.1]]}
patterns: or.pat
training:
  rule: perceptron
  lrate: 0.5
