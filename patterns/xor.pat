# Exclusive or: 1 when the inputs differ.
# name  inputs  target
p00     0 0     0
p01     0 1     1
p10     1 0     1
p11     1 1     0
