# After Kohonen (1982). The units lie on a grid. The one whose weights are nearest to a
# point wins, and it and its neighbours move towards that point. As the neighbourhood
# shrinks, the grid spreads out over the square.
description: A map unfolds over a square
layers:
  input: [x, y]
  map: {shape: [8, 8]}
patterns: square.csv
training:
  rule: kohonen
  order: shuffled
  scale: none
  neighbourhood: {1: 4, 20: 0.5}
