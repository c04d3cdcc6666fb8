# After Cohen, Dunbar and McClelland (1990). Ink and word each have a pathway to the
# spoken response, and reading's is the stronger. A task unit lifts the hidden units of
# its pathway from a bias of -4, where they barely respond, to 0, where they are steepest.
description: A colour word slows the naming of its ink
layers:
  ink: [red, green]
  word: [RED, GREEN]
  task: [naming, reading]
  colour_path: {size: 2, bias: -4}
  word_path: {size: 2, bias: -4}
  output:
    units: [say_red, say_green]
    bias: false
    response: {rule: most-active, reaches: 0.6}
connections:
  - {from: ink, to: colour_path, weights: [[2.2, -2.2], [-2.2, 2.2]]}
  - {from: task, to: colour_path, weights: [[4, 0], [4, 0]]}
  - {from: word, to: word_path, weights: [[2.6, -2.6], [-2.6, 2.6]]}
  - {from: task, to: word_path, weights: [[0, 4], [0, 4]]}
  - {from: colour_path, to: output, weights: [[1.3, -1.3], [-1.3, 1.3]]}
  - {from: word_path, to: output, weights: [[2.5, -2.5], [-2.5, 2.5]]}
patterns: |
  #                ink   word  task  say
  congruent        1 0   1 0   1 0   1 0
  control          1 0   0 0   1 0   1 0
  conflict         1 0   0 1   1 0   1 0
  read.congruent   1 0   1 0   0 1   1 0
  read.control     0 0   1 0   0 1   1 0
  read.conflict    0 1   1 0   0 1   1 0
conditions: |
  pattern          instruction  condition
  congruent        naming       congruent
  control          naming       control
  conflict         naming       conflict
  read.congruent   reading      congruent
  read.control     reading      control
  read.conflict    reading      conflict
training:
  epochs: 0   # the weights are set by hand
