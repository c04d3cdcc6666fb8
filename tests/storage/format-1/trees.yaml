layers: {input: 2, hidden: 2, output: 1}
patterns: trees.csv
training: {epochs: 5}
