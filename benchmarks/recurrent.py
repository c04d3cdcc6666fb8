"""Three workloads that learn through time, and the same training in JAX.

Each gradient takes [weights, biases] into the hidden layer and then the output, with the senders
stacked in the order of the spec. It gives tss, and the gradient that points uphill.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

import pdpsim
from benchmarks.peers import with_momentum

REBER = {0: ("T1", "P2"), 1: ("S1", "X3"), 2: ("T2", "V4"), 3: ("X2", "S5"), 4: ("P3", "V5")}
REST = 0.5
ROWS_AT_ONCE = 250  # the quickest of those tried


def joined(*pairs: str) -> list[dict[str, str]]:
    return [dict(zip(("from", "to"), pair.split(), strict=True)) for pair in pairs]


def reber() -> dict[str, Any]:
    draw, strings = np.random.default_rng(1), []
    for _ in range(1000):
        letters, state = "B", 0
        while state in REBER:
            letter, following = draw.choice(REBER[state])
            letters, state = letters + letter, int(following)
        strings.append(np.eye(7)[["BTSXPVE".index(letter) for letter in letters + "E"]])
    return {
        "layers": {"input": 7, "context": {"copy": "hidden"}, "hidden": 10, "output": 7},
        "patterns": {
            "inputs": np.vstack([string[:-1] for string in strings]),
            "targets": np.vstack([string[1:] for string in strings]),
            "resets": np.concatenate([np.arange(len(string) - 1) == 0 for string in strings]),
        },
        "training": {"through_time": True, "lrate": 0.04},
    }


def attractor() -> dict[str, Any]:
    draw = np.random.default_rng(2)
    return {
        "layers": {"input": 105, "hidden": 100, "output": 61},
        "connections": joined("input hidden", "output hidden", "hidden output", "output output"),
        "patterns": tuple(1.0 * (draw.random((3000, size)) < 0.05) for size in (105, 61)),
        "settling": {"cycles": 10, "dt": 0.2, "scored_cycles": 5},
        "training": {"loss": "cross-entropy", "update": "epoch", "lrate": 2e-6, "init_range": 0.1},
    }


def small_loops() -> dict[str, Any]:
    pairs = (f"{a} {b}" for b in ("hidden", "output") for a in ("input", "hidden", "output"))
    return {
        "layers": {"input": 2, "hidden": 4, "output": 1},
        "connections": joined(*pairs),
        "patterns": pdpsim.generate("xor"),
        "settling": {"cycles": 8, "dt": 0.25, "integrate": "act", "scored_cycles": 4},
        "training": {"update": "epoch", "lrate": 0.25, "init_range": 1},
    }


def logistic(net: Any) -> Any:
    import jax.numpy as jnp

    return 1 / (1 + jnp.exp(-net))


def through_string(now: Any, inputs: Any, targets: Any, span: Any) -> Any:
    """By hand, and over the string's true length: padded autodiff is a fifth as fast."""
    import jax
    import jax.numpy as jnp

    lower, lower_bias, upper, upper_bias = now
    (first, length, acts), (ahead, loops) = span, jnp.split(lower, [inputs.shape[1]])

    def forward(step: Any, acts: Any) -> Any:
        net = (ahead * inputs[first + step, :, None]).sum(0) + (loops * acts[step, :, None]).sum(0)
        return acts.at[step + 1].set(logistic(net + lower_bias))

    acts = jax.lax.fori_loop(0, length, forward, acts)

    def back(done: Any, carried: Any) -> Any:
        tss, later, sums = carried
        step = length - 1 - done
        hidden = acts[step + 1]
        output = logistic((upper * hidden[:, None]).sum(0) + upper_bias)
        miss = output - targets[first + step]
        above = miss * output * (1 - output)
        error = (upper * above).sum(1) + (loops * later).sum(1)
        below = error * hidden * (1 - hidden)
        terms = [inputs[first + step, :, None] * below, acts[step, :, None] * below, below]
        terms += [hidden[:, None] * above, above]
        return tss + (miss * miss).sum(), below, [a + b for a, b in zip(sums, terms, strict=True)]

    nothing = 0 * lower_bias[0], 0 * lower_bias, [0 * p for p in (ahead, loops, *now[1:])]
    tss, _, sums = jax.lax.fori_loop(0, length, back, nothing)
    return tss, [jnp.vstack(sums[:2]), *sums[2:]]


def reber_epoch(net: pdpsim.Run, inputs: Any, targets: Any, state: Any) -> Any:
    import jax

    firsts = np.flatnonzero(net.model.need_patterns().resets)
    lengths = np.diff(firsts, append=len(inputs))
    acts = np.full((lengths.max() + 1, len(state[0][1])), REST, inputs.dtype)

    def update(state: Any, string: Any) -> Any:
        tss, uphill = through_string(state[0], inputs, targets, (*string, jax.numpy.asarray(acts)))
        return with_momentum(state, uphill, net.settings["lrate"]), tss

    state, pss = jax.lax.scan(update, state, (firsts.astype("i4"), lengths.astype("i4")))
    return state, pss.sum()


def attractor_epoch(net: pdpsim.Run, inputs: Any, targets: Any, state: Any) -> Any:
    """By autodiff, with the cycles written out and the input's drive found once."""
    import jax
    import jax.numpy as jnp

    settling, (size, outputs) = net.model.spec.settling, (inputs.shape[1], targets.shape[1])

    def loss(now: Any, given: Any, wanted: Any) -> Any:
        lower, lower_bias, upper, upper_bias = now
        drive, total = given @ lower[:size] + lower_bias, 0.0
        inner, outer = jnp.zeros_like(drive), jnp.zeros_like(wanted)
        for left in range(settling.cycles, 0, -1):
            hidden, output = jax.nn.sigmoid(inner), jax.nn.sigmoid(outer)
            inner += settling.dt * (drive + output @ lower[size:] - inner)
            heard = hidden @ upper[:-outputs] + output @ upper[-outputs:] + upper_bias
            outer += settling.dt * (heard - outer)
            miss = jax.lax.stop_gradient(jax.nn.sigmoid(outer) - wanted)
            if left <= settling.scored_cycles:
                total += (miss * outer).sum()  # it has the gradient of the cross-entropy
        return total, (miss * miss).sum()

    def add(sums: Any, rows: Any) -> Any:
        uphill, tss = jax.grad(loss, has_aux=True)(state[0], *rows)
        return [a + b for a, b in zip(sums, uphill, strict=True)], tss

    parts = [each.reshape(-1, ROWS_AT_ONCE, each.shape[1]) for each in (inputs, targets)]
    uphill, pss = jax.lax.scan(add, [0 * p for p in state[0]], parts)
    return with_momentum(state, uphill, net.settings["lrate"]), pss.sum()


def small_loops_epoch(net: pdpsim.Run, inputs: Any, targets: Any, state: Any) -> Any:
    """By hand, with the seeds last. Activations are (unit, pattern, seed)."""
    import jax
    import jax.numpy as jnp

    settling, (lower, lower_bias, upper, upper_bias) = net.model.spec.settling, state[0]
    dt, size, given = settling.dt, inputs.shape[1], inputs.T[:, :, None]
    weights, biases = jnp.hstack([lower, upper]), jnp.vstack([lower_bias, upper_bias])
    loops, units = weights[size:], range(len(biases))
    drive = biases[:, None] + sum(weights[i][:, None] * given[i] for i in range(size))

    def cycle(old: Any, _: None) -> Any:
        goal = logistic(drive + sum(loops[i][:, None] * old[i] for i in units))
        return old + dt * (goal - old), (old, goal)

    last, kept = jax.lax.scan(cycle, jnp.full_like(drive, REST), length=settling.cycles)
    is_output = (np.arange(len(biases)) == units[-1])[:, None, None]

    def back(carried: Any, step: Any) -> Any:
        (error, delta, deltas, uphill), (old, goal, is_scored) = carried, step
        miss = is_scored * (old[-1] + dt * (goal[-1] - old[-1]) - targets)
        heard = sum(loops[:, j][:, None] * delta[j] for j in units)
        error = (1 - dt) * error + heard + jnp.where(is_output, miss, 0)
        delta = dt * error * goal * (1 - goal)
        uphill += sum(old[:, None, p] * delta[:, p] for p in range(len(inputs)))
        return (error, delta, deltas + delta, uphill), None

    scored = np.arange(settling.cycles, 0, -1) <= settling.scored_cycles
    nothing = [jnp.zeros_like(each) for each in (drive, drive, drive, loops)]
    steps = (*kept, scored.astype(inputs.dtype))
    (_, _, deltas, of_loops), _ = jax.lax.scan(back, tuple(nothing), steps, reverse=True)
    of_inputs = sum(given[:, None, p] * deltas[:, p] for p in range(len(inputs)))
    whole, summed = jnp.vstack([of_inputs, of_loops]), sum(deltas[:, p] for p in range(len(inputs)))
    uphill = [whole[:, :-1], summed[:-1], whole[:, -1:], summed[-1:]]
    return with_momentum(state, uphill, net.settings["lrate"]), ((last[-1] - targets) ** 2).sum(0)


class Workload(NamedTuple):
    about: str
    spec: Callable[[], dict[str, Any]]
    seeds: int
    trials: int  # strings or patterns, in one net's epoch
    jax_epoch: Callable[..., Any]


WORKLOADS = {
    "R1": Workload("7-10-7 through Reber strings", reber, 1, 1000, reber_epoch),
    "R2": Workload("105-100-61 attractor, 10 cycles", attractor, 1, 3000, attractor_epoch),
    "R3": Workload("2-4-1 recurrent, 8 cycles, 256 seeds", small_loops, 256, 4, small_loops_epoch),
}
