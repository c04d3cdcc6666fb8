# From `pdpsim generate prototypes --instances 1 --flip 0 --bipolar`.
p1.1    1 -1  1 -1  1 -1 -1  1  1  1 -1 -1  1 -1 -1  1
p2.1   -1 -1  1  1 -1  1 -1 -1  1  1 -1 -1  1  1 -1  1
p3.1   -1 -1  1 -1  1  1  1  1 -1 -1  1 -1  1 -1 -1 -1
