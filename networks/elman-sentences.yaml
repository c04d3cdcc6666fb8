# After Elman (1990). Nothing says what a noun is, but words that are used alike come
# to be coded alike: see `pdpsim analyze cluster elman-sentences --train --average`.
description: Kinds of word emerge from predicting the next one
layers:
  input: auto
  context: {copy: hidden}
  hidden: 30
  output: {size: auto, activation: softmax}
patterns: {sentences: sentences.txt}
training:
  loss: cross-entropy
  order: shuffled
  lrate: 0.05
  momentum: 0
  epochs: 30
