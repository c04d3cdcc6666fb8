# One unit is on, and the target is the input.
p1   1 0 0 0   1 0 0 0
p2   0 1 0 0   0 1 0 0
p3   0 0 1 0   0 0 1 0
p4   0 0 0 1   0 0 0 1
