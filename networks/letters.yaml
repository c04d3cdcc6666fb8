# Does it know a letter that is drawn in a new way? Held-out tss shows that.
description: Five letter shapes, with a held-out set
layers:
  input: 25
  hidden: 8
  output: [C, H, L, T, X]
patterns: letters.pat
test_patterns: letters-held-out.pat
training:
  order: shuffled
  lrate: 0.2
  ecrit: 0.1
