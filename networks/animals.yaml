# An interactive-activation memory. A name with _ before it is a hidden unit.
description: A memory of 25 things, from animals.csv
layers:
  name:
    units: [wren, swift, finch, owl, heron, crow, penguin, ostrich, trout, pike, carp, shark, cod, bat, otter, whale, fox, wolf, deer, hare, mouse, lizard, adder, turtle, tortoise]
    activation: iac
    external: add
  class:
    units: [bird, fish, mammal, reptile]
    activation: iac
    external: add
  moves:
    units: [flies, swims, runs, crawls]
    activation: iac
    external: add
  home:
    units: [woods, town, river, fields, sea]
    activation: iac
    external: add
  food:
    units: [insects, plants, meat, fishes]
    activation: iac
    external: add
  size:
    units: [small, medium, large]
    activation: iac
    external: add
  thing:
    units: [_wren, _swift, _finch, _owl, _heron, _crow, _penguin, _ostrich, _trout, _pike, _carp, _shark, _cod, _bat, _otter, _whale, _fox, _wolf, _deer, _hare, _mouse, _lizard, _adder, _turtle, _tortoise]
    activation: iac
    output: false
connections:
  - from: name
    to: name
    weights: -1
    links: no-self
  - from: class
    to: class
    weights: -1
    links: no-self
  - from: moves
    to: moves
    weights: -1
    links: no-self
  - from: home
    to: home
    weights: -1
    links: no-self
  - from: food
    to: food
    weights: -1
    links: no-self
  - from: size
    to: size
    weights: -1
    links: no-self
  - from: thing
    to: thing
    weights: -1
    links: no-self
  - from: thing
    to: name
    symmetric: true
    weights: 1
    links: one-to-one
  - from: thing
    to: class
    symmetric: true
    weights: 1
    links:
      - [1, 1, 1, 1, 1, 1, 1, 1, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0]
      - [0, 0, 0, 0, 0, 0, 0, 0, 1, 1, 1, 1, 1, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0]
      - [0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 1, 1, 1, 1, 1, 1, 1, 1, 0, 0, 0, 0]
      - [0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 1, 1, 1, 1]
  - from: thing
    to: moves
    symmetric: true
    weights: 1
    links:
      - [1, 1, 1, 1, 1, 1, 0, 0, 0, 0, 0, 0, 0, 1, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0]
      - [0, 0, 0, 0, 0, 0, 1, 0, 1, 1, 1, 1, 1, 0, 1, 1, 0, 0, 0, 0, 0, 0, 0, 1, 0]
      - [0, 0, 0, 0, 0, 0, 0, 1, 0, 0, 0, 0, 0, 0, 0, 0, 1, 1, 1, 1, 1, 1, 0, 0, 0]
      - [0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 1, 0, 1]
  - from: thing
    to: home
    symmetric: true
    weights: 1
    links:
      - [1, 0, 1, 1, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 1, 1, 1, 0, 0, 0, 0, 0, 0]
      - [0, 1, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 1, 0, 0, 0, 0, 0, 0, 1, 0, 0, 0, 0]
      - [0, 0, 0, 0, 1, 0, 0, 0, 1, 1, 1, 0, 0, 0, 1, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0]
      - [0, 0, 0, 0, 0, 1, 0, 1, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 1, 0, 1, 1, 0, 1]
      - [0, 0, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 1, 0, 0, 1, 0, 0, 0, 0, 0, 0, 0, 1, 0]
  - from: thing
    to: food
    symmetric: true
    weights: 1
    links:
      - [1, 1, 0, 0, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 0, 0, 0, 1, 0, 0, 0]
      - [0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 1, 0, 0, 0, 0, 0, 0, 0, 1, 1, 1, 0, 0, 1, 1]
      - [0, 0, 0, 1, 0, 1, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 1, 1, 0, 0, 0, 0, 1, 0, 0]
      - [0, 0, 0, 0, 1, 0, 1, 0, 0, 1, 0, 1, 1, 0, 1, 1, 0, 0, 0, 0, 0, 0, 0, 0, 0]
  - from: thing
    to: size
    symmetric: true
    weights: 1
    links:
      - [1, 1, 1, 0, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 0, 0, 1, 1, 1, 0, 0]
      - [0, 0, 0, 1, 0, 1, 1, 0, 0, 1, 1, 0, 1, 0, 1, 0, 1, 0, 0, 1, 0, 0, 0, 0, 1]
      - [0, 0, 0, 0, 1, 0, 0, 1, 0, 0, 0, 1, 0, 0, 0, 1, 0, 1, 1, 0, 0, 0, 0, 1, 0]
settling:
  cycles: 100
  estr: 0.4
