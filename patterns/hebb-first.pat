# One pair for an associator. + is 1 and - is -1.
# name   inputs    targets
first    + - - +   - - + +
