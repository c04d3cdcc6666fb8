# After Elman (1990). The context layer holds the last hidden state, so the net
# can learn that every third bit follows from the two before.
description: Elman's net predicts a stream of bits
layers:
  input: 1
  context: {copy: hidden}
  hidden: 2
  output: 1
connections:
  - {from: input, to: hidden}
  - {from: context, to: hidden}
  - {from: hidden, to: output}
patterns: xor-stream.pat
training:
  lrate: 0.1
  momentum: 0
  epochs: 600
  ecrit: 0   # two bits in three are random, so tss stays high
