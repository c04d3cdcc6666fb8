# Two hidden units solve it, with weights that are mirror images of opposite
# sign, often in the ratio 1:2:4.
description: Mirror symmetry of six bits
layers:
  input: 6
  hidden: 2
  output: 1
patterns: symmetry-6.pat
training:
  update: epoch
  lrate: 0.1
  init_range: 0.3
  tolerance: 0.2
  seed: 2
  epochs: 10000
