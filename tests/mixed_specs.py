"""Small random specs that mix phases, lesions, holdout, keep, optimizers, settling and sentences.

Rules, units, optimizers and training keys are drawn from their tables, so a new one joins in.
"""

import random
from pathlib import Path

import yaml

from pdpsim.engine import ACTIVATIONS, OPTIMIZERS, ORDERS, RULES
from pdpsim.spec.schema import TRAINING_KEYS, UNIT_TYPES

FAMILIES = ("plain", "table", "context", "settling", "sentences", "one layer", "associator")
HIDDEN_UNITS = [name for name in UNIT_TYPES if ACTIVATIONS[name].has_slope]
WORDS = ["cat", "dog", "runs", "sees", "the"]

# Values that any phase may give.
VALUES = {
    "update": ["pattern", "epoch", "sequence", 3],
    "order": list(ORDERS),
    "lrate": [0.05, 0.3, 0.7],
    "ecrit": [0, 0.5, 3],
    "noise": [0, 0.1],
    "flip": [0, 0.1],
    "weight_decay": [0, 0.01],
    "slope_offset": [0.1],
    "max_gradient": [0.3],
    "use_frequencies": [True, False],
    "precision": ["float32", "float64"],
    "init_range": [0.2, 1],
    "zero_error_radius": [0.1],
    "target_radius": [0.1],
    "tolerance": [0.45],
    "tmax": [0.9],
    "loss": ["cross-entropy"],
    "momentum": [0, 0.5],
    "rate_increment": [0.2],
    "rate_decrement": [0.5],
    "optimizer": list(OPTIMIZERS),
}
# These are drawn with the net and its patterns.
DRAWN_APART = {
    *("rule", "epochs", "seed", "through_time", "scale", "holdout", "holdout_seed", "keep"),
    "links_seed",
    "neighbourhood",
}


def keys_without_values():
    return TRAINING_KEYS.keys() - VALUES.keys() - DRAWN_APART


class Mixer:
    """Writes one spec and its pattern files in the working folder."""

    def __init__(self, number):
        self.draw = random.Random(number)
        self.family = FAMILIES[number % len(FAMILIES)]
        self.files = 0
        self.has_sequences = self.family in ("context", "settling") and self.chance(0.6)
        self.has_frequencies = self.chance(0.15)
        self.is_graded = self.family == "table" and self.chance(0.5)
        self.items = [self.item() for _ in range(22 if self.family == "table" else 7)]
        self.spec = self.net() | {"patterns": self.file(self.items)}
        self.spec["training"] |= self.settings(3) | self.held_out()
        self.spec["training"]["epochs"] = self.draw.randint(2, 5)
        if count := self.draw.choice([0, 2, 2, 3]):
            self.spec["phases"] = [self.phase(k) for k in range(count)]
        self.add_experiment()
        if "hidden" in self.spec["layers"] and self.chance(0.3):
            self.draw_links()

    def chance(self, share):
        return self.draw.random() < share

    def write(self, name="net.yaml"):
        Path(name).write_text(yaml.safe_dump(self.spec, sort_keys=False))
        return name

    def item(self, words=WORDS):
        """The lines of one pattern, sequence or sentence."""
        if self.family == "sentences":
            return " ".join(self.draw.choices(words, k=self.draw.randint(1, 3)))
        if not self.has_sequences:
            return self.row()
        return "\n".join(["---", *(self.row() for _ in range(self.draw.randint(1, 2)))])

    def row(self):
        size = 30 if self.family == "table" else 1
        values = [round(self.draw.uniform(0, size), 3) for _ in range(3)]
        if self.is_graded:
            values += [round(self.draw.uniform(-5, 5), 2) for _ in range(2)]
        elif self.family != "associator":
            values += self.draw.choice([[0, 1], [1, 0]])
        if self.has_frequencies:
            values.append(self.draw.randint(1, 3))
        return " ".join(map(str, values))

    def file(self, items):
        self.files += 1
        name = f"set{self.files}.txt"
        if self.family == "sentences":
            Path(name).write_text("\n".join([*items, " ".join(WORDS)]) + "\n")
            return {"sentences": name}
        header = (
            ["i1", "i2", "i3"] if self.family == "associator" else ["i1", "i2", "i3", "o1", "o2"]
        )
        header += ["frequency"] if self.has_frequencies else []
        Path(name).write_text("\n".join([" ".join(header), *items]) + "\n")
        return name

    def net(self):
        draw, family = self.draw, self.family
        if family == "associator":
            unit = draw.choice([name for name in UNIT_TYPES if ACTIVATIONS[name].dynamics])
            return {
                "layers": {"pool": {"size": 3, "external": "add", "activation": unit}},
                "connections": [{"from": "pool", "to": "pool", "symmetric": self.chance(0.5)}],
                "settling": {"cycles": 2, "order": draw.choice(["together", "random"])},
                "training": {"rule": draw.choice(["hebb", "delta"])},
            }
        if family == "one layer":
            rule = draw.choice(
                [name for name, row in RULES.items() if not (row.backpropagates or row.contrasts)]
            )
            spec = {"layers": {"input": 3, "output": 2}, "training": {"rule": rule}}
            if RULES[rule].maps:  # widths that an export can begin part-way with no rounding
                spec["training"]["neighbourhood"] = draw.choice([0, {1: 2, 9: 0}])
            return spec | ({"columns": {"ignore": ["o1", "o2"]}} if RULES[rule].competes else {})
        hidden = {"size": 2, "activation": draw.choice([*HIDDEN_UNITS, "logistic", "stochastic"])}
        hidden["noise"] = draw.choice([0, 0, 0.2])
        spec = {"layers": {"input": "auto", "hidden": hidden, "output": "auto"}, "training": {}}
        if family != "sentences":
            spec["columns"] = {"targets": ["o1", "o2"]}
        if family == "settling" or (family == "sentences" and self.chance(0.4)):
            spec["settling"] = {"cycles": 2, "dt": draw.choice([0.5, 1])}
            spec["connections"] = [
                {"from": "input", "to": "hidden"},
                {"from": "hidden", "to": "output", "symmetric": self.chance(0.4)},
            ]
            if family == "settling" and not self.has_sequences:
                spec["training"]["rule"] = draw.choice(["backprop", "contrastive"])
                spec["settling"]["scored_cycles"] = draw.choice([1, 2])
        elif family in ("context", "sentences"):
            spec["layers"] = {"context": {"copy": "hidden"}} | spec["layers"]
            spec["training"]["through_time"] = self.chance(0.4)
        return spec

    def settings(self, most):
        keys = self.draw.sample(sorted(VALUES), self.draw.randint(0, most))
        keys += ["optimizer"] if self.chance(0.3) else []
        keys += ["lrate"] if self.chance(0.4) else []
        return {key: self.draw.choice(VALUES[key]) for key in keys}

    def held_out(self):
        """Adds any test patterns to the spec, and returns the training keys."""
        kind = self.draw.choice(["none", "holdout", "holdout", "file", "sets"])
        if kind in ("file", "sets"):
            self.spec["test_patterns"] = self.test_patterns(kind)
        keys = (
            {"holdout": 0.3, "holdout_seed": self.draw.randint(1, 3)} if kind == "holdout" else {}
        )
        return keys | ({"keep": "best"} if kind != "none" and self.chance(0.5) else {})

    def test_patterns(self, kind):
        if kind == "file":
            return self.file([self.item() for _ in range(3)])
        return {name: self.test_patterns("file") for name in self.draw.sample("ABC", 2)}

    def phase(self, number):
        draw = self.draw
        phase = {"name": "abc"[number], "epochs": draw.choice([0, 1, 2, 3, 3, 4, 4])}
        phase |= self.settings(2)
        if self.chance(0.25):
            units = ["hidden:50%", "h1", "input->hidden:30%"]
            cuts = {"one layer": ["input->output:30%"], "associator": ["pool->pool:30%"]}
            phase["lesion"] = draw.choice(cuts.get(self.family, units))
        if number and self.chance(0.4):
            new = [self.item([*WORDS, "bird"]) for _ in range(3)]
            phase["patterns"] = self.file(new + self.items)
        if number and "test_patterns" in self.spec and self.chance(0.2):
            phase["test_patterns"] = self.test_patterns(draw.choice(["file", "sets"]))
        if number and "keep" in self.spec["training"] and self.chance(0.2):
            phase["keep"] = draw.choice(["last", "best"])
        if number and "settling" in self.spec and self.chance(0.3):
            phase["cycles"] = 3
        if number and "hidden" in self.spec["layers"] and self.chance(0.4):
            changes = {
                "layers.hidden.temperature": 3,
                "connections.input->hidden.frozen": True,
                "connections.input->hidden.limits": [-0.2, 0.2],
                "connections.input->hidden.lrate_factor": 0.3,
                "layers.hidden.bias": 0.5,
                "layers.hidden.bias_tied": "b",
            }
            phase["set"] = dict([draw.choice(sorted(changes.items()))])
        if number and self.chance(0.04):
            phase["lrate"] = 1e9
        return phase

    def draw_links(self):
        """Leaves out some links at random, which a last phase may change."""
        spec = self.spec
        pairs = [("input", "hidden"), ("context", "hidden"), ("hidden", "output")]
        implied = [{"from": a, "to": b} for a, b in pairs if a in spec["layers"]]
        self.draw.choice(spec.setdefault("connections", implied))["links"] = "75%"
        if self.chance(0.2):
            spec["training"]["links_seed"] = 5
        if "phases" in spec and self.chance(0.3):
            spec["phases"][-1].setdefault("set", {})["connections.0.links"] = "50%"

    def add_experiment(self):
        """Adds responses, tests and conditions, each to about half of the specs."""
        draw, spec, family = self.draw, self.spec, self.family
        last = list(spec["layers"])[-1]
        if self.chance(0.5):
            rules = ["most-active"] + ([] if family == "sentences" else ["units-on", "nearest"])
            times = [{}, {"reaches": 0.4}, {"still": 0.05, "rate": 0.5}]
            layer = spec["layers"][last]
            layer = layer if isinstance(layer, dict) else {"size": layer}
            response = {"rule": draw.choice(rules), **draw.choice(times)}
            spec["layers"][last] = layer | {"response": response}
        if self.chance(0.5):
            names = [*WORDS, "bird", *(f"p{number}" for number in range(1, 60))]
            spec["conditions"] = {"name": names, "kind": draw.choices(["a", "b"], k=len(names))}
        if self.chance(0.6):
            first = "pool" if family == "associator" else "input"
            others = [
                {"lesion": f"{first}:50%", "repeats": 2},
                {"noise": 0.2, "repeats": 2},
                {"patterns": self.file([self.item() for _ in range(3)])},
                {"cycles": 3},
                {"set": {f"{last}.bias": 0.25}},
                {"blank": f"{first}:40%"},
            ]
            spec["tests"] = [{"name": "intact"}, *draw.sample(others, 2)]
