# The third input overlaps the other two.
# name   inputs    targets
first    + - - +   - - + +
second   - + - +   - + + -
third    + - + +   + + - -
