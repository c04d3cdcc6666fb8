# Changing any one input changes the answer. Four hidden units are enough in
# principle, but then training often sticks.
description: Parity of four bits
layers:
  input: 4
  hidden: 8
  output: 1
patterns: parity-4.pat
training:
  lrate: 0.3
  init_range: 1
  epochs: 5000
