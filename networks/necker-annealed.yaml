# The Necker cube with units that are on or off at random. While the temperature is
# high the net can go downhill, and so it gets away from the impossible cubes.
description: The Necker cube, with annealing
layers:   # a unit for each way to see each point: Lful is front upper left, in the left view
  left:
    units: [Lful, Lfur, Lfll, Lflr, Lbul, Lbur, Lbll, Lblr]
    positions: [[0, 4], [4, 4], [0, 0], [4, 0], [2, 5.5], [6, 5.5], [2, 1.5], [6, 1.5]]
    activation: stochastic
    external: add
    bias: 0.5
  right:
    units: [Rbul, Rbur, Rbll, Rblr, Rful, Rfur, Rfll, Rflr]
    positions: [[9, 4], [13, 4], [9, 0], [13, 0], [11, 5.5], [15, 5.5], [11, 1.5], [15, 1.5]]
    activation: stochastic
    external: add
    bias: 0.5
connections:
  - from: left   # corners that share an edge support each other
    to: left
    weights: 2
    links: &edges
      - 0 1 1 0 1 0 0 0
      - 1 0 0 1 0 1 0 0
      - 1 0 0 1 0 0 1 0
      - 0 1 1 0 0 0 0 1
      - 1 0 0 0 0 1 1 0
      - 0 1 0 0 1 0 0 1
      - 0 0 1 0 1 0 0 1
      - 0 0 0 1 0 1 1 0
  - {from: right, to: right, weights: 2, links: *edges}
  - from: left   # a point has one reading, and a corner of the cube is at one point
    to: right
    symmetric: true
    weights: -3
    links:
      - 1 0 0 0 1 0 0 0
      - 0 1 0 0 0 1 0 0
      - 0 0 1 0 0 0 1 0
      - 0 0 0 1 0 0 0 1
      - 1 0 0 0 1 0 0 0
      - 0 1 0 0 0 1 0 0
      - 0 0 1 0 0 0 1 0
      - 0 0 0 1 0 0 0 1
settling: {cycles: 100, order: random, istr: 0.4, anneal: {0: 1, 100: 0.05}}
