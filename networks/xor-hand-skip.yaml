# The output is OR, and a hidden unit that is AND turns it off again.
description: XOR set by hand, with one hidden unit and direct links
layers:
  input: 2
  hidden: {size: 1, activation: threshold, threshold: 1.5}
  output: {size: 1, activation: threshold, threshold: 0.5}
connections:
  - {from: input, to: hidden, weights: [[1, 1]]}
  - {from: input, to: output, weights: [[1, 1]]}
  - {from: hidden, to: output, weights: [[-2]]}
patterns: xor.pat
training:
  epochs: 0   # nothing to learn
