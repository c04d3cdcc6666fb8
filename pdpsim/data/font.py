"""The letters of the word perception model, each made of some of 14 straight segments.

Each segment has two features: one says that it is present, and the other that it is absent. If
neither is on, the segment cannot be seen.
"""

SEGMENTS = (
    *("lower-left", "upper-left", "top", "upper-right", "lower-right", "bottom"),
    *("left-bar", "upper-stem", "right-bar", "lower-stem"),
    *("upper-left-diagonal", "upper-right-diagonal", "lower-right-diagonal", "lower-left-diagonal"),
)
FEATURES = (*SEGMENTS, *(f"no-{segment}" for segment in SEGMENTS))

# The segments that each letter has, counted from 1.
LETTERS = {
    "a": {1, 2, 3, 4, 5, 7, 9},
    "b": {3, 4, 5, 6, 8, 9, 10},
    "c": {1, 2, 3, 6},
    "d": {3, 4, 5, 6, 8, 10},
    "e": {1, 2, 3, 6, 7},
    "f": {1, 2, 3, 7},
    "g": {1, 2, 3, 5, 6, 9},
    "h": {1, 2, 4, 5, 7, 9},
    "i": {3, 6, 8, 10},
    "j": {1, 4, 5, 6},
    "k": {1, 2, 7, 12, 13},
    "l": {1, 2, 6},
    "m": {1, 2, 4, 5, 11, 12},
    "n": {1, 2, 4, 5, 11, 13},
    "o": {1, 2, 3, 4, 5, 6},
    "p": {1, 2, 3, 4, 7, 9},
    "q": {1, 2, 3, 4, 5, 6, 13},
    "r": {1, 2, 3, 4, 7, 9, 13},
    "s": {2, 3, 5, 6, 7, 9},
    "t": {3, 8, 10},
    "u": {1, 2, 4, 5, 6},
    "v": {1, 2, 12, 14},
    "w": {1, 2, 4, 5, 13, 14},
    "x": {11, 12, 13, 14},
    "y": {10, 11, 12},
    "z": {3, 6, 12, 14},
}
MASK = {1, 2, 3, 4, 5, 6, 11, 12, 13, 14}  # an O with an X on it


def features_of(present: set[int], absent: set[int] | None = None) -> list[int]:
    """Return the value of each feature. By default, every segment that is not present is absent."""
    numbers = range(1, len(SEGMENTS) + 1)
    if absent is None:
        absent = set(numbers) - present
    return [int(number in seen) for seen in (present, absent) for number in numbers]


def display_codes() -> dict[str, list[int]]:
    """Return the features of all that can be shown at one position, by the name that is typed."""
    codes = {letter.upper(): features_of(segments) for letter, segments in LETTERS.items()}
    codes["blank"] = features_of(set(), absent=set())
    codes["mask"] = features_of(MASK)
    # This is a K or an R, with a blot over the segments that would tell which.
    codes["KR"] = features_of({1, 2, 7, 13}, absent={5, 6, 10, 11, 14})
    return codes
