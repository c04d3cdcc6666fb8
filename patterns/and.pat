# 1 when both inputs are on.
# name  inputs  target
p00     0 0     0
p01     0 1     0
p10     1 0     0
p11     1 1     1
