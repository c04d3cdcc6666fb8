"""The table of `pdpsim sweep xor --seeds 10000 --epochs 5000`, from tuned JAX."""

import os

from benchmarks.peers import XLA_TUNED, jax_epoch
from benchmarks.workloads import Workload

os.environ["XLA_FLAGS"] = XLA_TUNED

import jax  # noqa: E402
import numpy as np  # noqa: E402

SEEDS, LIMIT, ECRIT = 10_000, 5000, 0.04
AT_ONCE = 1000  # seeds: more would leave the cache

jax.config.update("jax_enable_x64", True)
jax.config.update("jax_compilation_cache_dir", "jax-cache")
jax.config.update("jax_persistent_cache_min_compile_time_secs", 0)
inputs, targets = np.array([[0.0, 0], [0, 1], [1, 0], [1, 1]]), np.array([[0.0], [1], [1], [0]])
work = Workload("", "xor", 2, SEEDS, "epoch", 0.5, 0.5)


@jax.jit
def epochs_to_solve(start, given, wanted):
    def step(number, carried):
        state, tss = jax_epoch(work, "terms", given, wanted, carried[0])
        return state, jax.numpy.where((carried[1] == 0) & (tss < ECRIT), number, carried[1])

    first = ((start, [0 * p for p in start]), np.zeros(AT_ONCE, dtype=int))
    return jax.lax.fori_loop(1, LIMIT + 1, step, first)[1]


draw = np.random.default_rng(1)
starts = (
    [draw.uniform(-0.5, 0.5, (*shape, AT_ONCE)) for shape in ((2, 2), (2,), (2, 1), (1,))]
    for _ in range(SEEDS // AT_ONCE)
)
found = np.concatenate([epochs_to_solve(start, inputs, targets) for start in starts])
print(np.count_nonzero(found), np.percentile(found[found > 0], [25, 50, 75]))
