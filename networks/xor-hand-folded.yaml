# Each hidden unit fires when just one input is on. 00 and 11 get the same
# hidden code, so the space is folded and one line can then divide it.
description: XOR set by hand, with two threshold hidden units
layers:
  input: 2
  hidden: {size: 2, activation: threshold, threshold: 1, fires_at_tie: true}
  output: {size: 1, activation: threshold, threshold: 1, fires_at_tie: true}
connections:
  - from: input
    to: hidden
    weights:
      - [1, -1]
      - [-1, 1]
  - from: hidden
    to: output
    weights:
      - [1, 1]
patterns: xor.pat
training:
  epochs: 0   # nothing to learn
