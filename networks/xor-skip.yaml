# One hidden unit is enough when the inputs also reach the output directly.
description: XOR with one hidden unit and direct links
layers:
  input: 2
  hidden: 1
  output: 1
connections:
  - {from: input, to: hidden}
  - {from: input, to: output}
  - {from: hidden, to: output}
patterns: xor.pat
training:
  update: epoch
  epochs: 2000
