"""Damage for a test: named units, or a random share of a layer or of a connection."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from pdpsim.base.array_types import Flags, Ints
from pdpsim.base.errors import PdpsimError, find_name, quoted
from pdpsim.data.patterns import Patterns
from pdpsim.data.tables.cells import value_of
from pdpsim.engine import INPUT, lesion_draws
from pdpsim.model.model import Model
from pdpsim.model.names import find_unit, find_weight


@dataclass(frozen=True)
class Site:
    layer: str | None  # None: the candidates are weights, not units
    candidates: Ints
    count: int


@dataclass(frozen=True)
class Lesion:
    model: Model
    sites: tuple[Site, ...]

    @property
    def is_random(self) -> bool:
        return any(0 < site.count < len(site.candidates) for site in self.sites)

    @property
    def cuts_one_way(self) -> bool:
        mirror = self.model.network.wiring.mirror
        weights = (site.candidates for site in self.sites if site.layer is None)
        return any((mirror[each] == each).any() for each in weights)

    def draw(self, repeat: int, seed: int | None = None) -> tuple[Flags, dict[str, Flags]]:
        """The weights that are cut, and by layer, the units that are silenced."""
        model = self.model
        seed = model.training.seed if seed is None else seed
        cut = np.zeros(len(model.network.start), dtype=bool)
        dead: dict[str, Flags] = {}
        for number, site in enumerate(self.sites):
            draws = lesion_draws(seed, repeat, number, site.candidates)
            order = np.argsort(draws, kind="stable")
            chosen = site.candidates[order[: site.count]]
            if site.layer is None:
                cut[chosen] = cut[model.network.wiring.mirror[chosen]] = True
            for name in self.with_copies(site.layer) if site.layer else ():
                dead.setdefault(name, np.zeros(model.spec.layers[name].size, dtype=bool))[
                    chosen
                ] = True
                for block in model.network.out_of(name):
                    block.of(cut)[:, chosen] = True
                for block in model.network.into(name) if model.spec.layers[name].kind.wins else ():
                    block.of(cut)[chosen] = True  # so that another can win
        return cut, dead

    def with_copies(self, name: str) -> list[str]:
        copies = [layer.name for layer in self.model.spec.layers.values() if layer.copy == name]
        return [name, *(further for copy in copies for further in self.with_copies(copy))]


def read_lesions(model: Model, lesions: Sequence[str]) -> Lesion:
    """Each is `h1`, `h1,h2`, `i1->h2`, `hidden`, `hidden:25%` or `input->hidden:0.1`."""
    sites = []
    units = {
        name.casefold()
        for layer, names in (model.unit_names if lesions else {}).items()
        for unit in names
        for name in (unit, f"{layer}.{unit}")
    }
    for text in lesions:
        name, colon, amount = text.replace("=", ":").rpartition(":")
        last = re.split(",|->", text)[-1].strip().casefold()  # it may be a unit, such as legs=4
        share = value_of(amount.strip()) if colon and last not in units else None
        if share is None:
            sites += [site_of(model, part.strip(), 1.0) for part in text.split(",")]
        elif 0 <= share <= 1:
            sites.append(site_of(model, name.strip(), share))
        else:
            raise PdpsimError(f"a share must be from 0 to 1, or 0% to 100%, not {quoted(amount)}.")
    return Lesion(model, tuple(sites))


def site_of(model: Model, name: str, share: float) -> Site:
    blocks = {block.name: block for block in model.network.blocks}
    groups = [*model.spec.layers, *blocks]
    if share < 1 or name.casefold() in map(str.casefold, groups):
        name = find_name("layer or connection", name, groups)
        if name in blocks:
            span = blocks[name].span
            layer, candidates = None, span.start + np.flatnonzero(model.network.exists[span])
            mirror = model.network.wiring.mirror[candidates]  # a symmetric pair counts once
            candidates = candidates[(mirror >= candidates) | (mirror < span.start)]
        else:
            layer, candidates = name, np.arange(model.spec.layers[name].size)
        return Site(layer, candidates, int(share * len(candidates) + 0.5))
    layer, index = (None, find_weight(model, name)) if "->" in name else find_unit(model, name)
    return Site(layer, np.array([index]), 1)


def blanked_inputs(model: Model, blanks: Sequence[str]) -> Flags:
    """By input. They are named as for a lesion, and a random share is drawn once."""
    lesion, layers = read_lesions(model, blanks), model.spec.side(INPUT)
    if any(site.layer not in [layer.name for layer in layers] for site in lesion.sites):
        raise PdpsimError(
            "only inputs can be left blank. For other units, use --lesion.", "--blank"
        )
    chosen = lesion.draw(0)[1] if blanks else {}
    return np.array([k for u in layers for k in chosen.get(u.name, [False] * u.size)], dtype=bool)


def with_blanks(model: Model, patterns: Patterns, blank: Flags) -> Patterns:
    """A blank input is 0 as the net has it."""
    if not blank.any():
        return patterns
    zeros = model.scaling.inputs.to_file(np.zeros((1, len(blank))))
    return replace(patterns, inputs=np.where(blank, zeros, patterns.inputs))
