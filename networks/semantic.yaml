# After Rumelhart's semantic net, with facts made up for this example. In the
# representation layer, plants part from animals before finer kinds do.
description: A semantic net learns facts about plants and animals
layers:
  item: [birch, cedar, poppy, tulip, wren, crow, trout, herring]
  relation: [isa, is, can, has]
  representation: 8
  hidden: 15
  attribute:
    units: [
      living, plant, tree, flower, animal, bird, fish,
      tall, pale, green, bright, red, yellow, small, brown, black,
      grow, move, fly, sing, swim,
      roots, bark, leaves, needles, petals, skin, wings, feathers, gills, scales]
connections:
  - {from: item, to: representation}
  - {from: representation, to: hidden}
  - {from: relation, to: hidden}
  - {from: hidden, to: attribute}
patterns: semantic.pat
training:
  order: shuffled
  lrate: 0.1
  momentum: 0
  init_range: 0.45
  tolerance: 0.3
  epochs: 6000
