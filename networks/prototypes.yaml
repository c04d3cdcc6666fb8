# After McClelland and Rumelhart (1985). The net sees only distorted instances, and yet
# it responds most strongly to their prototypes, which are held out.
description: An auto-associator finds prototypes that it never saw
layers:
  pool: {size: 16, activation: dma, external: add}
connections:
  - {from: pool, to: pool, links: no-self}
patterns: instances.pat
test_patterns: prototypes.pat
settling: {cycles: 25}
training: {rule: delta, lrate: 0.02, order: shuffled, epochs: 10, ecrit: 0}
