# After Rogers, Lambon Ralph, Garrard, Bozeat, McClelland, Hodges and Patterson (2004),
# with facts made up for this example. A cue holds either the name or the features. It
# is then released, and the net must keep both going by itself.
description: A semantic memory is cued, released, and then scored
layers:
  name:
    units: [wren, duck, swan, mouse, tiger, lynx]
    external: hold
    output: true
    response: most-active
  features:
    units: [wings, beak, fur, paws, small, large, striped, spotted, sings, swims]
    external: hold
    output: true
  hub: 20
connections:
  - {from: [name, features], to: hub}
  - {from: hub, to: [name, features]}
  - {from: hub, to: hub, links: 50%}
patterns: hub.pat
settling: {cycles: 8, dt: 0.5, integrate: act, scored_cycles: 4}
training:
  loss: cross-entropy
  lrate: 0.1
  momentum: 0.5
  max_gradient: 2
  update: sequence
  order: shuffled
  ecrit: 0.1
