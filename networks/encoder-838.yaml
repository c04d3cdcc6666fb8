# 8 patterns must pass through 3 hidden units, which have to invent a code.
description: The 8-3-8 encoder
layers:
  input: 8
  hidden: 3
  output: 8
patterns: encoder-8.pat
training:
  epochs: 2000
