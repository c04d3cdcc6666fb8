# 4 patterns must pass through 2 hidden units, which have to invent a code.
description: The 4-2-4 encoder
layers:
  input: 4
  hidden: 2
  output: 4
patterns: encoder-4.pat
training:
  epochs: 2000
