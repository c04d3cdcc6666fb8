"""An interactive-activation memory, after McClelland (1981), as the content of a spec.

Each thing has a hidden unit, which excites and is excited by its name and its properties. Within a
pool, every unit inhibits every other.
"""

from typing import Any

from pdpsim.base import limits
from pdpsim.base.errors import PdpsimError, counted
from pdpsim.data.things import read_things

# With the handbook's estr of 0.1, a cue is soon outshone by what it calls up.
SETTLING = {"cycles": 100, "estr": 0.4}


def memory(table: Any = None) -> dict[str, Any]:
    """A net that recalls things by their properties, from --table FILE."""
    if table is None:
        raise PdpsimError("a memory is made from a table of things. Give --table FILE.")
    pools, source = read_things(table)
    limits.check(len(pools) + 1, limits.LAYERS, "columns", source)
    size = sum(pool.links.size for pool in pools[1:])
    limits.check(size, limits.SPEC_VALUES // 2, "links", source, "Use fewer things or values.")
    taken = [pool.name.casefold() for pool in pools]
    hidden = next(name for n in range(101) if (name := "thing" + "s" * n) not in taken)
    layers: dict[str, Any] = {
        pool.name: {"units": pool.units, "activation": "iac", "external": "add"} for pool in pools
    }
    layers[hidden] = {
        "units": [f"_{name}" for name in pools[0].units],
        "activation": "iac",
        "output": False,
    }
    connections = [{"from": name, "to": name, "weights": -1, "links": "no-self"} for name in layers]
    for pool in pools:
        links = "one-to-one" if pool is pools[0] else pool.links.astype(int).tolist()
        connections.append(
            {"from": hidden, "to": pool.name, "symmetric": True, "weights": 1, "links": links}
        )
    description = f"A memory of {counted(len(pools[0].units), 'thing')}, from {source}"
    return {
        "description": description,
        "layers": layers,
        "connections": connections,
        "settling": dict(SETTLING),
    }
