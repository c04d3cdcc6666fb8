# The start weights of the XOR exercise in McClelland and Rumelhart (1988). tss
# is 1.0507 at first, and falls below 0.04 in epoch 289.
description: XOR from the handbook's start weights
layers:
  input: 2
  hidden:
    size: 2
    bias: [-0.276589, -0.402498]
  output:
    size: 1
    bias: 0.279299
connections:
  - from: input
    to: hidden
    weights:
      - [0.432171, 0.448781]
      - [-0.038413, 0.036489]
  - from: hidden
    to: output
    weights:
      - [0.27208, 0.081714]
patterns: xor.pat
training:
  rule: backprop
  update: epoch
  lrate: 0.5
  momentum: 0.9
  epochs: 1000
  ecrit: 0.04
