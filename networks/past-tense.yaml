# After Rumelhart and McClelland (1986). The first verbs are mostly irregular, and are
# learnt. When many regular ones come, the net treats the irregular as regular for a while.
description: The U-shaped curve of irregular verbs, in two phases
layers:
  stem: [b, d, f, g, k, l, m, n, a, e, i, o, u, p, r, s, t, v, z]
  hidden: 30
  past: [b, d, f, g, k, l, m, n, a, e, i, o, u, p, r, s, t, v, z, -ed]
test_patterns: {irregular: verbs-irregular.pat, regular: verbs-regular.pat}
training: {lrate: 0.02, loss: cross-entropy, order: shuffled, ecrit: 0}
phases:
  - {name: early, patterns: verbs-early.pat, epochs: 80}
  - {name: later, patterns: verbs-all.pat, epochs: 120}
