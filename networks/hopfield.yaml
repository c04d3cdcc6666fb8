# After Hopfield (1982). One pass of the Hebb rule stores the pictures. A damaged one
# then settles back to the nearest: `pdpsim settle hopfield --train --flip 0.2`.
description: A Hopfield net mends damaged pictures
layers:
  pool: {shape: [5, 5], activation: threshold, range: [-1, 1], external: start}
connections:
  - {from: pool, to: pool, links: no-self, symmetric: true}
patterns: pictures.pat
settling: {cycles: 8, order: random}
training: {rule: hebb}
