# The net must hold a cue through a gap in which nothing asks for it. Elman's rule
# (--through-time false) cannot learn that: the error never reaches the cue's step.
description: A cue is remembered across a gap, through time
layers:
  input: [a, b, x, y, go]
  context: {copy: hidden, start: 0}
  hidden: 4
  output: [was_a]
patterns: cue.pat
training:
  through_time: true
  optimizer: adam   # its steps do not shrink as the error does on its way back
  lrate: 0.02
