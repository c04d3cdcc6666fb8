# Train and save it, then resume with --patterns list-ac.pat --test-patterns
# list-ab.pat: the second list wipes out the first.
description: Paired associates, for catastrophic forgetting
layers:
  cue: 12
  list: 4
  hidden: 12
  response: 8
connections:
  - {from: cue, to: hidden}
  - {from: list, to: hidden}
  - {from: hidden, to: response}
patterns: list-ab.pat
training:
  lrate: 0.1
  loss: cross-entropy   # with squared error, old responses can stay stuck
  ecrit: 0.1
