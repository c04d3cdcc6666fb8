"""The interactive activation model of word perception, as the content of a spec.

It follows McClelland and Rumelhart (1981). Features excite the letters that have them, and letters
the words that have them in that position. Words excite their own letters in return, and inhibit one
another.
"""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from pdpsim.base.array_types import Flags
from pdpsim.base.errors import PdpsimError, counted
from pdpsim.data.font import FEATURES, LETTERS, display_codes, features_of
from pdpsim.data.word_list import read_word_list
from pdpsim.spec.to_yaml import with_numbers_as_text


class Units(NamedTuple):
    """How the letter units behave, or the word units."""

    scale: float  # of their response
    min: float = -0.2
    max: float = 1.0
    leak: float = 0.07
    rest: float = 0.0  # a word rests lower than this, the rarer it is


class Parameters(NamedTuple):
    """The model's parameters. A path such as `l->w` joins features, letters or words.

    `alpha` has the weight between two units that agree, and `gamma` minus that between two that do
    not.
    """

    alpha: Mapping[str, float] = {"f->l": 0.005, "l->w": 0.07, "w->l": 0.3}
    gamma: Mapping[str, float] = {"f->l": 0.15, "l->w": 0.04, "w->l": 0, "w->w": 0.21, "l->l": 0}
    letter: Units = Units(scale=10)
    word: Units = Units(scale=20)
    frequency_gain: float = 0.05  # multiplies a word's level, to give its rest
    response_rate: float = 0.05
    cycles: int = 40


def words(word_list: Any = None, size: int | None = None) -> dict[str, Any]:
    """A net that perceives letters in words, from --list FILE."""
    if word_list is None:
        raise PdpsimError("word perception is made from a list of words. Give --list FILE.")
    levels, source = read_word_list(word_list, size)
    description = f"Word perception, with {counted(len(levels), 'word')} from {source}"
    return {"description": description} | word_net(levels, Parameters())


def word_net(levels: Mapping[str, float], parameters: Parameters) -> dict[str, Any]:
    """Return the layers, connections and settling of a net for these words, with their levels."""
    positions = range(1, len(next(iter(levels))) + 1)
    layers: dict[str, Any] = {}
    for position in positions:
        codes = with_numbers_as_text(display_codes())
        layers[f"features{position}"] = {"units": " ".join(FEATURES), "codes": codes}
    for position in positions:
        names = [f"{letter}{position}" for letter in LETTERS]
        layers[f"letters{position}"] = iac_layer(names, parameters.letter, parameters)
    layers["words"] = iac_layer(list(levels), parameters.word, parameters)
    rests = [parameters.word.rest + parameters.frequency_gain * level for level in levels.values()]
    layers["words"]["rest"] = " ".join(f"{rest:z.12g}" for rest in rests)

    has_feature = np.array([features_of(segments) for segments in LETTERS.values()], dtype=bool)
    every_letters = [f"letters{position}" for position in positions]
    connections = []
    for position, letters in enumerate(every_letters, 1):
        has_letter = np.array([[word[position - 1] == each for each in LETTERS] for word in levels])
        connections += [
            between(f"features{position}", letters, has_feature, "f->l", parameters),
            between(letters, "words", has_letter, "l->w", parameters),
            between("words", letters, has_letter.T, "w->l", parameters),
        ]
        if parameters.gamma["l->l"]:
            connections.append(within(letters, parameters.gamma["l->l"]))
    connections.append(within("words", parameters.gamma["w->w"]))
    settling = {"cycles": parameters.cycles, "alpha": 1, "gamma": 1}
    return {"layers": layers, "connections": connections, "settling": settling}


def iac_layer(names: list[str], units: Units, parameters: Parameters) -> dict[str, Any]:
    """Return the keys of a layer of letters, or of words."""
    return {
        "units": " ".join(names),
        "activation": "iac",
        "range": [units.min, units.max],
        "rest": units.rest,
        "leak": units.leak,
        "output": False,
        "response": {"rule": "most-active", "rate": parameters.response_rate, "scale": units.scale},
    }


def between(
    sender: str, receiver: str, agrees: Flags, path: str, parameters: Parameters
) -> dict[str, Any]:
    """Return a connection between two layers. `agrees` has a row for each receiving unit."""
    weights = np.where(agrees, parameters.alpha[path], 0.0 - parameters.gamma[path])
    return {"from": sender, "to": receiver, "weights": with_numbers_as_text(weights.tolist())}


def within(layer: str, gamma: float) -> dict[str, Any]:
    """Return the connection by which each unit of a layer inhibits every other."""
    return {"from": layer, "to": layer, "weights": 0.0 - gamma, "links": "no-self"}
