# After Ackley, Hinton and Sejnowski (1985). The units turn on and off at random, one at
# a time. So the net counts how often two units are on together, over many cycles.
description: A Boltzmann machine learns the 4-3-4 encoder
layers:
  input: 4
  hidden: {size: 3, activation: stochastic, range: [-1, 1]}
  output: {size: 4, activation: stochastic}
patterns: encoder-4.pat
settling: {cycles: 60, scored_cycles: 50, order: random}
training: {rule: contrastive, lrate: 0.3}
