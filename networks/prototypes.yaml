# After McClelland and Rumelhart (1985). The net is trained on instances, nearly all of
# them distorted, and yet it responds most strongly to their prototypes.
description: An auto-associator finds the prototypes of its patterns
layers:
  pool: {size: 16, activation: dma, external: add}
connections:
  - {from: pool, to: pool, links: no-self}
patterns: instances.pat
test_patterns: prototypes.pat
settling: {cycles: 25}
training: {rule: delta, lrate: 0.02, order: shuffled, epochs: 10, ecrit: 0}
