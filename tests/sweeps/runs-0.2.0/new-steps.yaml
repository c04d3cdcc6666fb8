layers: {input: 2, hidden: 2, output: 1}
patterns: &xor |
  0 0 0
  0 1 1
  1 0 1
  1 1 0
training: {optimizer: rprop, epochs: 3}
phases: [{name: a}, {name: b, lrate: 0.3}]
