# Six cues, then four inputs that mark the list, and the responses of list A-B.
# Both lists have the same cues.
ab1   0 0 0 0 0 0 0 0 1 0 1 1 1 1 0 0   1 1 1 1 0 0 0 1
ab2   0 1 1 0 0 1 0 1 0 0 0 0 1 1 0 0   0 0 0 1 0 0 0 0
ab3   1 1 0 1 0 1 0 1 0 0 1 1 1 1 0 0   1 0 0 1 0 1 1 0
ab4   1 0 0 1 1 1 0 0 1 1 1 0 1 1 0 0   0 1 0 1 1 1 0 0
ab5   0 1 1 1 1 0 0 1 0 1 1 1 1 1 0 0   0 1 0 0 1 0 1 1
ab6   1 1 0 0 0 1 1 0 0 1 0 0 1 1 0 0   1 1 1 1 1 1 0 1
