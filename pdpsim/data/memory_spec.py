"""An interactive-activation memory, after McClelland (1981), as the content of a spec.

Each thing has a hidden unit, which excites and is excited by its name and its properties. Within a
pool, every unit inhibits every other.
"""

from typing import Any

from pdpsim.base import limits
from pdpsim.base.errors import PdpsimError, counted
from pdpsim.data.things import Pool, read_things

# With the handbook's estr of 0.1, a cue is soon outshone by what it calls up.
SETTLING = {"cycles": 100, "estr": 0.4}


def memory(table: Any = None) -> dict[str, Any]:
    """A net that recalls things by their properties, from --table FILE."""
    if table is None:
        raise PdpsimError("a memory is made from a table of things. Give --table FILE.")
    pools, source = read_things(table)
    limits.check(len(pools) + 1, limits.LAYERS, "columns", source)
    links = sum(pool.links.size for pool in pools[1:])
    limits.check(links, limits.SPEC_VALUES // 2, "links", source, "Use fewer things or values.")
    hidden = hidden_layer_name(pools)
    layers = memory_layers(pools, hidden)
    return {
        "description": f"A memory of {counted(len(pools[0].units), 'thing')}, from {source}",
        "layers": layers,
        "connections": [*map(inhibition_within, layers), *excitations(pools, hidden)],
        "settling": dict(SETTLING),
    }


def hidden_layer_name(pools: list[Pool]) -> str:
    """Return `thing`, with as many letters s after it as make it differ from every pool's name."""
    taken = {pool.name.casefold() for pool in pools}
    name = "thing"
    while name in taken:
        name += "s"
    return name


def memory_layers(pools: list[Pool], hidden: str) -> dict[str, Any]:
    """Return a spec's `layers`: one for each pool, and a hidden one with a unit for each thing."""
    layers: dict[str, Any] = {
        pool.name: {"units": pool.units, "activation": "iac", "external": "add"} for pool in pools
    }
    hidden_units = [f"_{name}" for name in pools[0].units]
    layers[hidden] = {"units": hidden_units, "activation": "iac", "output": False}
    return layers


def inhibition_within(layer: str) -> dict[str, Any]:
    """Return the connection by which each unit of a layer inhibits every other."""
    return {"from": layer, "to": layer, "weights": -1, "links": "no-self"}


def excitations(pools: list[Pool], hidden: str) -> list[dict[str, Any]]:
    """Return the connections between each thing's hidden unit and its name and its properties."""
    connections = []
    for pool in pools:
        links = "one-to-one" if pool is pools[0] else pool.links.astype(int).tolist()
        connections.append(
            {"from": hidden, "to": pool.name, "symmetric": True, "weights": 1, "links": links}
        )
    return connections
