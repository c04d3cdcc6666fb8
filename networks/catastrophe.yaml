# After McCloskey and Cohen (1989). The net learns one list of pairs, and then a second
# with the same cues. The first is gone before the second has been learnt.
description: Catastrophic forgetting, in two phases
layers:
  cue: 12
  list: 4
  hidden: 12
  response: 8
connections:
  - {from: cue, to: hidden}
  - {from: list, to: hidden}
  - {from: hidden, to: response}
test_patterns: {AB: list-ab.pat, AC: list-ac.pat}
training: {lrate: 0.1, loss: cross-entropy, ecrit: 0}
phases:
  - {name: first, patterns: list-ab.pat, epochs: 30}
  - {name: second, patterns: list-ac.pat, epochs: 30}
