# No line separates the patterns, so the weights go round in a circle.
description: The perceptron rule on XOR, which it cannot learn
layers:
  input: 2
  output: {size: 1, threshold: 0}
connections:
  - {from: input, to: output, weights: 0}
patterns: xor.pat
training:
  rule: perceptron
  lrate: 1
  epochs: 20
