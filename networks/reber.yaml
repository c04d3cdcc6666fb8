# After Cleeremans, Servan-Schreiber and McClelland (1989). The letters that may come
# next depend on the path so far. A net that knows the grammar gives each one half.
description: Predict the next letter of the Reber grammar
layers:
  input: auto
  context: {copy: hidden}
  hidden: 10
  output: {size: auto, activation: softmax}
patterns: {sentences: reber.txt}
training:
  through_time: true
  loss: cross-entropy
  order: shuffled
  lrate: 0.02
  epochs: 100
  holdout: 0.2
