# 1 when either input is on, in the order of the usual worked table.
# name  inputs  target
p00     0 0     0
p10     1 0     1
p01     0 1     1
p11     1 1     1
