"""Damage for a test: named units, or a random share of a layer or of a connection."""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from pdpsim.base.array_types import Flags, Floats, Ints
from pdpsim.base.errors import PdpsimError, find_name, quoted
from pdpsim.data.patterns import Patterns
from pdpsim.data.tables.cells import value_of
from pdpsim.engine import INPUT, lesion_draws
from pdpsim.model.drawn_links import so_many_of
from pdpsim.model.model import Model
from pdpsim.model.names import find_range, find_unit, find_weight
from pdpsim.model.network import one_of_each_pair


class Site(NamedTuple):
    """One part of a lesion: so many of these units or weights are to be lost."""

    layer: str | None  # None: the candidates are weights, not units
    candidates: Ints
    losses: int
    is_random: bool = False  # some are lost and some are not


class Lesion(NamedTuple):
    """Damage that has been asked for. Which of its candidates are lost is drawn for each repeat."""

    model: Model
    sites: tuple[Site, ...]

    @property
    def is_random(self) -> bool:
        return any(site.is_random for site in self.sites)

    @property
    def cuts_one_way(self) -> bool:
        """True if it may cut a weight that is not one of a symmetric pair."""
        mirror = self.model.network.wiring.mirror
        weights = (site.candidates for site in self.sites if site.layer is None)
        return any((mirror[each] == each).any() for each in weights)

    @property
    def follows_seed(self) -> bool:
        """True if it may cut other weights in a net with another seed."""
        return self.is_random or (bool(self.sites) and self.model.spec.links_follow_seed)

    def draw(self, repeat: int, seed: int | None = None) -> tuple[Flags, dict[str, Flags]]:
        """Return which weights are cut in one repeat; and by layer, which units are silenced."""
        model = self.model
        if seed is None:
            seed = model.training.seed
        cut = np.zeros(len(model.network.start), dtype=bool)
        silenced: dict[str, Flags] = {}
        for number, site in enumerate(self.sites):
            draws = lesion_draws(seed, repeat, number, site.candidates)
            if site.layer is None and model.network.drawn:  # only a link that exists can be lost
                draws[~model.network.links(np.array([seed]))[0, site.candidates]] = np.inf
            lost = site.candidates[np.argsort(draws, kind="stable")[: site.losses]]
            if site.layer is None:
                cut[lost] = True
                cut[model.network.wiring.mirror[lost]] = True
                continue
            for name in with_its_copies(model, site.layer):
                silenced.setdefault(name, np.zeros(model.spec.layers[name].size, dtype=bool))
                silenced[name][lost] = True
                cut_off_units(model, name, lost, cut)
        return cut, silenced

    def cut_values(self, silenced: dict[str, Flags]) -> Floats | float:
        """Return what the cut weights become, when these units are silenced.

        That is 0. But a silenced unit of a map goes infinitely far off, so that it cannot win.
        """
        maps = [layer.name for layer in self.model.spec.map_layers if layer.name in silenced]
        if not maps:
            return 0.0
        values = np.zeros(len(self.model.network.start))
        for name in maps:
            for block in self.model.network.into(name):
                block.of(values)[silenced[name]] = np.inf
        return values


def with_its_copies(model: Model, name: str) -> list[str]:
    """Return the names of a layer, of the context layers that copy it, and of their copies."""
    names = [name]
    for layer in model.spec.layers.values():
        if layer.copy == name:
            names += with_its_copies(model, layer.name)
    return names


def cut_off_units(model: Model, layer: str, units: Ints, cut: Flags) -> None:
    """Mark in `cut` the weights that must go for these units of a layer to have no effect."""
    for block in model.network.out_of(layer):
        block.of(cut)[:, units] = True
    if model.spec.layers[layer].kind.wins:  # they must get no input, so that another can win
        for block in model.network.into(layer):
            block.of(cut)[units] = True


def sites_of(model: Model, lesions: Sequence[str]) -> tuple[Site, ...]:
    """Return the units and weights that lesions name, and how many of each are to be lost."""
    sites = []
    for text in lesions:
        name, colon, amount = text.replace("=", ":").rpartition(":")
        share = value_of(amount.strip()) if colon else None
        if share is None or ends_with_unit(model, text):
            sites += [site_of(model, part.strip(), 1.0) for part in text.split(",")]
        elif 0 <= share <= 1:
            sites.append(site_of(model, name.strip(), share))
        else:
            raise PdpsimError(f"a share must be from 0 to 1, or 0% to 100%, not {quoted(amount)}.")
    return tuple(sites)


def read_lesions(model: Model, lesions: Sequence[str]) -> Lesion:
    """Read lesions such as `h1,h2`, `h1-h8`, `i1->h2`, `hidden:25%` or `input->hidden:0.1`."""
    lesion = Lesion(model, sites_of(model, lesions))
    if model.spec.map_layers:
        check_maps_can_answer(lesion)
    return lesion


def check_maps_can_answer(lesion: Lesion) -> None:
    """Refuse a lesion that cuts a weight of a map's working unit, or leaves it no unit to win."""
    model = lesion.model
    cut, silenced = lesion.draw(0)
    for layer in model.spec.map_layers:
        is_working = ~silenced.get(layer.name, np.zeros(layer.size, dtype=bool))
        if not is_working.any():
            raise PdpsimError("a map needs at least one unit left to win. Lesion fewer of them.")
        if any(block.of(cut)[is_working].any() for block in model.network.into(layer.name)):
            raise PdpsimError(
                "the weights of a map's unit say where it is, so a cut weight would only move it."
                " Lesion the map's own units, or leave an input out with --blank."
            )


def ends_with_unit(model: Model, text: str) -> bool:
    """True if a lesion ends with the name of a unit. One such as `legs=4` looks like a share."""
    last = re.split(",|->", text)[-1].strip().casefold()
    return any(
        last in (unit.casefold(), f"{layer}.{unit}".casefold())
        for layer, units in model.unit_names.items()
        for unit in units
    )


def site_of(model: Model, name: str, share: float) -> Site:
    """Return the site of one unit or weight, or of a share of a range, a layer or a connection."""
    blocks = {block.name: block for block in model.network.blocks}
    groups = [*model.spec.layers, *blocks]
    is_group = name.casefold() in map(str.casefold, groups)
    if not is_group and (span := find_range(model, name)):
        layer, units = span
        return share_of(layer, np.array(units), share, len(units))
    if share == 1 and not is_group:
        if "->" in name:
            return Site(None, np.array([find_weight(model, name)]), 1)
        layer, index = find_unit(model, name)
        return Site(layer, np.array([index]), 1)
    name = find_name("layer or connection", name, groups)
    if name not in blocks:
        size = model.spec.layers[name].size
        return share_of(name, np.arange(size), share, size)
    block = blocks[name]
    weights = block.span.start + np.flatnonzero(model.network.can_exist[block.span])
    candidates = one_of_each_pair(weights, block, model.network.wiring.mirror)
    return share_of(None, candidates, share, int(model.exists[candidates].sum()))


def share_of(layer: str | None, candidates: Ints, share: float, present: int) -> Site:
    """Return the site that loses a share of those candidates that exist, which are `present`."""
    losses = so_many_of(share, present)
    return Site(layer, candidates, losses, is_random=0 < losses < present)


def blanked_inputs(model: Model, blanks: Sequence[str]) -> Flags:
    """Return which inputs are left blank. They are named as for a lesion, and drawn only once."""
    lesion = Lesion(model, sites_of(model, blanks))
    sizes = {layer.name: layer.size for layer in model.spec.side(INPUT)}
    if any(site.layer not in sizes for site in lesion.sites):
        message = "only inputs can be left blank. For other units, use --lesion."
        raise PdpsimError(message, "--blank")
    _, silenced = lesion.draw(0)
    is_blank: list[bool] = []
    for name, size in sizes.items():
        is_blank.extend(silenced.get(name, [False] * size))
    return np.array(is_blank, dtype=bool)


def with_blanks(model: Model, patterns: Patterns, blank: Flags) -> Patterns:
    """Return the patterns with each blank input set to what reaches the net as no input."""
    if not blank.any():
        return patterns
    nothing = model.scaling.inputs.to_file(model.no_input)
    return replace(patterns, inputs=np.where(blank, nothing, patterns.inputs))
