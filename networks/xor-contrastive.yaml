# After Peterson and Anderson (1987) and Movellan (1990). No error is sent back. The net
# settles once with its output held at the target and once with it free, and each weight
# learns from what its own two units did. Hidden and output units are joined both ways.
description: Exclusive or, by contrastive Hebbian learning
layers:
  input: 2
  hidden: 2
  output: 1
patterns: xor.pat
settling: {cycles: 20}
training: {rule: contrastive}
