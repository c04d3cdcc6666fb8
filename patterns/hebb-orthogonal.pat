# Two pairs with orthogonal inputs. + is 1 and - is -1.
# name   inputs    targets
first    + - - +   - - + +
second   - + - +   - + + -
