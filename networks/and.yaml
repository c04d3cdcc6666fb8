# From zero weights, it ends at weights 2 and 1 and threshold 2.
description: The perceptron rule on AND
layers:
  input: 2
  output: {size: 1, threshold: 0}
connections:
  - {from: input, to: output, weights: 0}
patterns: and.pat
training:
  rule: perceptron
  lrate: 1
