# After Rumelhart and Zipser (1985). There are no targets: each output comes to stand
# for one family of patterns, whose names the net is never told.
description: Competitive learning sorts patterns into families
layers:
  input: 18
  output: 3
patterns: families.pat
training: {rule: competitive, lrate: 0.1, order: shuffled}
