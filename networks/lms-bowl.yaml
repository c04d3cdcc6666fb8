# With only two weights, `pdpsim plot surface` shows the whole of the error.
description: The delta rule on two weights, whose error is a bowl
layers:
  input: 2
  output: {size: 1, bias: false}
connections:
  - {from: input, to: output, weights: [[-1.5, -1]]}
patterns: |
  a   1 0    1
  b   0 1   -1
  c   1 1    0
training:
  rule: delta
  update: epoch
  lrate: 0.1
  ecrit: 0.001
