# After Plaut, McClelland, Seidenberg and Patterson (1996). The sounds feed back on
# themselves and on the hidden layer, so the net takes time, and more for some words.
description: An attractor net reads irregular words more slowly
layers:
  letters: [b, d, f, g, a, i, o, k, m, t]
  hidden: 12
  sounds: [/b/, /d/, /f/, /g/, /a/, /i/, /o/, /k/, /m/, /t/]
connections:
  - {from: letters, to: hidden}
  - {from: sounds, to: hidden}
  - {from: hidden, to: sounds}
  - {from: sounds, to: sounds}
patterns: reading.pat
settling: {cycles: 20, dt: 0.25, scored_cycles: 8, settled_within: 0.04}
training:
  loss: cross-entropy
  lrate: 0.01
  order: shuffled
  ecrit: 0.1
