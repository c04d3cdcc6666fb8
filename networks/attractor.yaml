# After Plaut, McClelland, Seidenberg and Patterson (1996). The sounds feed back on
# themselves and on the hidden layer, so the net takes time, and more for some words.
# It has said a word once its sounds have almost stopped changing.
description: An attractor net reads rare, irregular words more slowly
layers:
  letters: [b, d, f, g, a, i, o, k, m, t]
  hidden: 12
  sounds:
    units: [/b/, /d/, /f/, /g/, /a/, /i/, /o/, /k/, /m/, /t/]
    response: {rule: units-on, still: 0.005}
connections:
  - {from: letters, to: hidden}
  - {from: sounds, to: hidden}
  - {from: hidden, to: sounds}
  - {from: sounds, to: sounds}
patterns: reading.pat
conditions: reading-conditions.csv
settling: {cycles: 20, dt: 0.25, scored_cycles: 8, settled_within: 0.04}
training:
  loss: cross-entropy
  lrate: 0.01
  order: shuffled
  ecrit: 0.1
tests:
  - {name: intact}
  - {name: mild, lesion: "hidden->sounds:5%", repeats: 10}
  - {name: moderate, lesion: "hidden->sounds:10%", repeats: 10}
  - {name: severe, lesion: "hidden->sounds:20%", repeats: 10}
