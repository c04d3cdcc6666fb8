# Six cues, then four inputs that mark the list, and the responses of list A-C.
# Both lists have the same cues.
ac1   0 0 0 0 0 0 0 0 1 0 1 1 0 0 1 1   0 1 0 1 0 0 1 0
ac2   0 1 1 0 0 1 0 1 0 0 0 0 0 0 1 1   0 1 1 0 0 1 1 0
ac3   1 1 0 1 0 1 0 1 0 0 1 1 0 0 1 1   0 1 1 0 0 0 1 1
ac4   1 0 0 1 1 1 0 0 1 1 1 0 0 0 1 1   0 0 0 1 0 1 0 1
ac5   0 1 1 1 1 0 0 1 0 1 1 1 0 0 1 1   0 1 0 0 0 1 0 0
ac6   1 1 0 0 0 1 1 0 0 1 0 0 0 0 1 1   0 1 1 1 0 1 1 0
