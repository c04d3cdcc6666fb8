# After Ritter and Kohonen (1989). The map is told how each animal moves, where it lives,
# what it eats and how large it is. It is not told the class, so the whale ends up
# beside the shark.
description: A map puts animals that are alike side by side
layers:
  input: auto
  map: {shape: [5, 5]}
patterns: animals.csv
columns: {ignore: class}
training: {rule: kohonen, order: shuffled}
