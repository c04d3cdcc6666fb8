"""Contrastive learning, maps and word perception, each beside a peer that gives the same result."""

import json
import string
import sys
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

import pdpsim
from benchmarks import timing
from benchmarks.workloads import AS_GIVEN, clusters
from pdpsim.data.words_spec import Parameters, word_net

ROUNDS = 5
CYCLES = 20
Contest = tuple[Callable[[], Any], Callable[[], Any]]  # ours and the peer's; each gives its result


def contrastive(sizes: tuple[int, int, int], count: int, update: str, epochs: int) -> Contest:
    inputs, targets = clusters(count, sizes[0], sizes[2])
    lrate = 0.5 / count if update == "epoch" else 0.05
    spec = {
        "layers": dict(zip(("input", "hidden", "output"), sizes, strict=True)),
        "patterns": (inputs, targets),
        "settling": {"cycles": CYCLES},
        "training": {"rule": "contrastive", "update": update, "lrate": lrate, "ecrit": 0},
    }
    net = pdpsim.load(spec, epochs=epochs, **AS_GIVEN)
    batches = [(inputs, targets)]
    if update == "pattern":
        batches = list(zip(inputs[:, None], targets[:, None], strict=True))

    def in_numpy() -> Any:
        lower, upper = (net.weights[name].T.copy() for name in ("input->hidden", "hidden->output"))
        hidden_bias, output_bias = (biases.copy() for biases in net.biases.values())

        def settled(steady: Any, held: Any = None) -> tuple[Any, Any]:
            hidden = np.full_like(steady, 0.5)
            output = np.full((len(steady), sizes[2]), 0.5) if held is None else held
            for _ in range(CYCLES):
                hidden_net = steady + output @ upper.T
                if held is None:
                    output += 0.5 * (1 / (1 + np.exp(-(hidden @ upper + output_bias))) - output)
                hidden += 0.5 * (1 / (1 + np.exp(-hidden_net)) - hidden)
            return hidden, output

        for _ in range(epochs):
            for given, target in batches:
                steady = given @ lower + hidden_bias
                plus, _ = settled(steady, target)
                minus, output = settled(steady)
                lower += lrate * given.T @ (plus - minus)
                upper += lrate * (plus.T @ target - minus.T @ output)
                hidden_bias += lrate * (plus - minus).sum(axis=0)
                output_bias += lrate * (target - output).sum(axis=0)
        return lower.T

    return lambda: net.train().weights["input->hidden"], in_numpy


def kohonen(side: int, input_count: int, count: int, epochs: int) -> Contest:
    from minisom import MiniSom

    inputs, _ = clusters(count, input_count, 10)
    spec = {
        "layers": {"input": input_count, "map": {"shape": [side, side]}},
        "patterns": {"inputs": inputs},
        "training": {"rule": "kohonen", "neighbourhood": 1.5, "lrate": 0.2},
    }
    net = pdpsim.load(spec, epochs=epochs, **AS_GIVEN)

    def in_minisom() -> Any:
        peer = MiniSom(side, side, input_count, sigma=1.5, learning_rate=0.2)
        peer.get_weights()[:] = net.weights["input->map"].reshape(side, side, input_count)
        for _ in range(epochs):
            for given in inputs:
                peer.update(given, peer.winner(given), 0, 1)  # at time 0, nothing has decayed
        return peer.get_weights().reshape(-1, input_count)

    return lambda: net.train().weights["input->map"], in_minisom


def word_trials(count: int, trials: int, calls: int, skips: bool) -> Contest:
    """Each trial shows a word for 15 cycles, and then a mask for 25. Only the words' ends count.

    If the peer `skips`, it takes only the rows of weights of the few senders that are above 0.
    """
    draw = np.random.default_rng(1)
    vowels, letters = list("aeiou"), list(string.ascii_lowercase[:20])
    levels: dict[str, float] = {}
    while len(levels) < count:
        word = "".join(draw.choice(each) for each in (letters, vowels, letters, letters))
        levels[word] = -0.93 * draw.random()
    net = pdpsim.load(word_net(levels, Parameters()))
    shown = list(levels)[:trials]
    layers, weights = net.model.spec.layers, net.weights
    codes = layers["features1"].codes
    assert codes
    places = (1, 2, 3, 4)
    from_features = weights["features1->letters1"].T
    to_words = np.vstack([weights[f"letters{k}->words"].T for k in places])
    from_words = np.hstack([weights[f"words->letters{k}"].T for k in places])
    from_words = np.hstack([from_words, weights["words->words"].T])
    rest = np.concatenate([np.zeros(len(to_words)), layers["words"].resting_act])

    def trial(word: str) -> Any:
        first_word = len(to_words)
        acts, means, course = rest.copy(), rest.copy(), []
        for names, cycles in ((word.upper(), 15), (["mask"] * 4, 25)):
            seen = np.concatenate([codes[name] @ from_features for name in names])
            for _ in range(cycles):
                sent = acts.clip(0)
                of_letters, of_words = sent[:first_word], sent[first_word:]
                on_letters = np.flatnonzero(of_letters) if skips else slice(None)
                on_words = np.flatnonzero(of_words) if skips else slice(None)
                net_input = of_words[on_words] @ from_words[on_words]
                net_input[:first_word] += seen
                net_input[first_word:] += of_letters[on_letters] @ to_words[on_letters]
                room = np.where(net_input > 0, 1 - acts, acts + 0.2)
                acts = (acts + net_input * room - 0.07 * (acts - rest)).clip(-0.2, 1)
                means += 0.05 * (acts - means)
                letter_strengths = np.exp(10 * means[:first_word]).reshape(4, -1)
                word_strengths = np.exp(20 * means[first_word:])
                by_letter = letter_strengths / letter_strengths.sum(axis=1, keepdims=True)
                course.append((acts, by_letter, word_strengths / word_strengths.sum()))
        return course[-1][2]

    def ours() -> Any:
        ends = []
        for call in np.split(np.array(shown), calls):
            result = net.settle(inputs=call.tolist(), then={16: "mask mask mask mask"})
            ends += [course.probabilities["words"][-1] for course in result.patterns]
        return np.array(ends)

    return ours, lambda: np.array([trial(word) for word in shown])


ROWS = {
    "contrastive 8-4-8, by pattern": ("NumPy", partial(contrastive, (8, 4, 8), 20, "pattern", 100)),
    "contrastive 64-32-10, by epoch": (
        "NumPy",
        partial(contrastive, (64, 32, 10), 500, "epoch", 50),
    ),
    "contrastive 105-100-61, by epoch": (
        "NumPy",
        partial(contrastive, (105, 100, 61), 500, "epoch", 20),
    ),
    "an 8 by 8 map of 2 inputs": ("MiniSom", partial(kohonen, 8, 2, 500, 40)),
    "a 20 by 20 map of 16 inputs": ("MiniSom", partial(kohonen, 20, 16, 1000, 10)),
    "one trial with 1,200 words": ("NumPy", partial(word_trials, 1200, 1, 1, False)),
    "100 trials, each in a call": ("NumPy", partial(word_trials, 1200, 100, 100, False)),
    "100 trials in one call": ("NumPy", partial(word_trials, 1200, 100, 1, False)),
    "the same 100 trials": (
        "NumPy that skips silent units",
        partial(word_trials, 1200, 100, 1, True),
    ),
}


def measure(name: str) -> list[float]:
    tools = ROWS[name][1]()
    ours, theirs = (tool() for tool in tools)
    if not np.allclose(ours, theirs, rtol=0, atol=1e-6):
        sys.exit(f"{name}: the peer's result differs by {abs(ours - theirs).max():.2g}")
    rounds = [[timing.seconds(tool) for tool in tools] for _ in range(ROUNDS)]
    return np.min(rounds, axis=0).tolist()


def main(rows: list[str]) -> None:
    timing.heading("on one core", "milliseconds", "peer", "ratio")
    for name, (peer, _) in ROWS.items():
        if not rows or any(word in name for word in rows):
            ours, theirs = timing.on_one_core(__name__, name, PDPSIM_ENGINE="tailored")
            timing.row(name, f"{1000 * ours:.3g}", peer, f"{theirs / ours:.1f}")


if __name__ == "__main__":
    print(json.dumps(measure(*sys.argv[1:])))
