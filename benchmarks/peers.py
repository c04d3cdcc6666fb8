"""The same training in NumPy, FANN and JAX. A peer maps a count of epochs to final weights."""

import ctypes
import ctypes.util
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks.workloads import MOMENTUM, Workload

Peer = Callable[[int], list[Any]]

# The fastest form of JAX found for each row, and whether XLA's two flags help it.
JAX_FORMS = {"W2p": "terms", "W2e": "terms", "W3p": "terms", "W3e": "einsum", "W4": "broadcast"}
FLAGGED_ROWS = (*JAX_FORMS, "W5p", "R1", "R2", "R3")
XLA_ONE_THREAD = "--xla_cpu_multi_thread_eigen=false"
XLA_TUNED = (
    " --xla_cpu_prefer_vector_width=512"
    " --xla_backend_extra_options=xla_cpu_small_while_loop_byte_threshold=1000000000"
)


def numpy_loop(work: Workload, inputs: Any, targets: Any, start: list[Any]) -> Peer:
    """The first seed only, as a student would write it."""
    steps = (
        [(inputs, targets)]
        if work.update == "epoch"
        else list(zip(inputs[:, None], targets[:, None], strict=True))
    )

    def train(epochs: int) -> list[Any]:
        lower, lower_bias, upper, upper_bias = now = [p[0].copy() for p in start]
        changes = [np.zeros_like(p) for p in now]
        for _ in range(epochs):
            tss = 0.0
            for given, target in steps:
                hidden = 1 / (1 + np.exp(-(given @ lower + lower_bias)))
                output = 1 / (1 + np.exp(-(hidden @ upper + upper_bias)))
                error = target - output
                tss += np.vdot(error, error)
                above = error * output * (1 - output)
                below = above @ upper.T * hidden * (1 - hidden)
                gradients = given.T @ below, below.sum(0), hidden.T @ above, above.sum(0)
                for value, change, gradient in zip(now, changes, gradients, strict=True):
                    change *= MOMENTUM
                    change += work.lrate * gradient
                    value += change
        return [p[None] for p in now]

    return train


def fann(work: Workload, inputs: Any, targets: Any, start: list[Any]) -> Peer | None:
    """By pattern, through the C library; the whole loop over epochs runs there."""
    single = inputs.dtype == np.float32
    if not (path := ctypes.util.find_library("floatfann" if single else "doublefann")):
        return None
    library, number = ctypes.CDLL(path), ctypes.c_float if single else ctypes.c_double
    library.fann_create_standard_array.restype = ctypes.c_void_p
    library.fann_read_train_from_file.restype = ctypes.c_void_p
    sizes = (inputs.shape[1], work.hidden, targets.shape[1])
    with tempfile.TemporaryDirectory() as folder:
        file, header = Path(folder) / "data", f"{len(inputs)} {sizes[0]} {sizes[2]}"
        np.savetxt(file, np.hstack([inputs, targets]), header=header, comments="")
        data = ctypes.c_void_p(library.fann_read_train_from_file(bytes(file)))
    rows = [np.vstack([weights[0], biases]).T for weights, biases in (start[:2], start[2:])]
    links = np.zeros(
        sum(r.size for r in rows),
        np.dtype([("ends", "u4", 2), ("weight", inputs.dtype)], align=True),
    )
    pointer = links.ctypes.data_as(ctypes.c_void_p)

    def train(epochs: int) -> list[Any]:
        net = ctypes.c_void_p(library.fann_create_standard_array(3, (ctypes.c_uint * 3)(*sizes)))
        for layers in ("hidden", "output"):
            getattr(library, f"fann_set_activation_function_{layers}")(net, 3)  # the exact sigmoid
            getattr(library, f"fann_set_activation_steepness_{layers}")(net, number(0.5))
        library.fann_set_train_error_function(net, 0)  # plain error
        library.fann_set_training_algorithm(net, 0)  # by pattern
        library.fann_set_learning_rate(net, ctypes.c_float(work.lrate))
        library.fann_set_learning_momentum(net, ctypes.c_float(MOMENTUM))
        library.fann_get_connection_array(net, pointer)
        links["weight"] = np.concatenate([r.ravel() for r in rows])
        library.fann_set_weight_array(net, pointer, len(links))
        library.fann_train_on_data(net, data, epochs, 0, ctypes.c_float(-1))
        library.fann_get_connection_array(net, pointer)
        library.fann_destroy(net)
        parts = np.split(links["weight"].copy(), [rows[0].size])
        matrices = [part.reshape(r.shape).T for part, r in zip(parts, rows, strict=True)]
        return [piece[None] for m in matrices for piece in (m[:-1], m[-1])]

    return train


def with_momentum(state: Any, uphill: list[Any], lrate: float) -> Any:
    """The state is (parameters, their last changes)."""
    changes = [MOMENTUM * c - lrate * g for c, g in zip(state[1], uphill, strict=True)]
    return [p + c for p, c in zip(state[0], changes, strict=True)], changes


def jax_epoch(work: Workload, form: str | None, inputs: Any, targets: Any, state: Any) -> Any:
    """Gives the next state, and tss. With a form, backprop is by hand and the seeds come last."""
    import jax
    import jax.numpy as jnp

    def summed(terms: Any) -> Any:
        return (
            sum(list(terms)[1:], terms[0]) if form == "terms" and len(terms) <= 12 else terms.sum(0)
        )

    def product(a: Any, b: Any) -> Any:
        if form == "einsum":
            return jnp.einsum("iks,kjs->ijs", a, b)
        if form == "broadcast":
            return (a[:, :, None] * b).sum(1)
        terms = [a[:, k, None] * b[k] for k in range(len(b))]
        return sum(terms[1:], terms[0])

    def by_hand(now: Any, given: Any, target: Any) -> Any:
        given, target = (jnp.atleast_2d(rows)[:, :, None] for rows in (given, target))
        hidden = jax.nn.sigmoid(product(given, now[0]) + now[1])
        output = jax.nn.sigmoid(product(hidden, now[2]) + now[3])
        miss = output - target
        above = miss * output * (1 - output)
        below = product(above, now[2].swapaxes(0, 1)) * hidden * (1 - hidden)
        pairs = ((given, below), (hidden, above))
        return summed(summed(miss * miss)), [
            g for s, d in pairs for g in (product(s.swapaxes(0, 1), d), summed(d))
        ]

    def half_tss(now: Any, given: Any, target: Any) -> Any:
        output = jax.nn.sigmoid(jax.nn.sigmoid(given @ now[0] + now[1]) @ now[2] + now[3])
        return ((target - output) ** 2).sum() / 2

    def update(state: Any, patterns: Any) -> Any:
        tss, uphill = (by_hand if form else jax.value_and_grad(half_tss))(state[0], *patterns)
        return with_momentum(state, uphill, work.lrate), tss

    if work.update == "epoch":
        return update(state, (inputs, targets))
    state, pss = jax.lax.scan(update, state, (inputs, targets))
    return state, pss.sum(0)


def jax_scan(
    epoch: Callable[..., Any], inputs: Any, targets: Any, start: list[Any], seeds_last: bool
) -> Peer:
    import jax
    import jax.numpy as jnp

    jax.config.update("jax_enable_x64", inputs.dtype == np.float64)
    first = [jnp.asarray(np.moveaxis(p, 0, -1) if seeds_last else p[0]) for p in start]
    data = jnp.asarray(inputs), jnp.asarray(targets)

    @partial(jax.jit, static_argnums=2)
    def run(now: Any, patterns: Any, epochs: int) -> Any:
        state = now, [0 * p for p in now]
        return jax.lax.scan(lambda state, _: epoch(*patterns, state), state, length=epochs)

    def train(epochs: int) -> list[Any]:
        (final, _), _ = jax.block_until_ready(run(first, data, epochs))
        return [
            np.moveaxis(np.asarray(p), -1, 0) if seeds_last else np.asarray(p)[None] for p in final
        ]

    return train
