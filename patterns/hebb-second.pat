# Another pair, whose input is orthogonal to the first.
# name   inputs    targets
second   - + - +   - + + -
