"""Giving every unit a name: from the spec; else from the pattern file; else i1, h1 and so on."""

from pdpsim.data.coding import INPUTS, TARGETS, Coding
from pdpsim.engine import INPUT, OUTPUT
from pdpsim.spec.schema import Spec


def unit_names_of(spec: Spec, coding: Coding) -> dict[str, list[str]]:
    """Return the names of each layer's units."""
    names = numbered_names(spec)
    for role, column_role in ((INPUT, INPUTS), (OUTPUT, TARGETS)):
        from_file = coding.unit_names(column_role)
        if from_file and all(from_file) and len(set(from_file)) == len(from_file):
            first = 0
            for layer in spec.side(role):
                names[layer.name] = list(from_file[first : first + layer.size])
                first += layer.size
    for layer in spec.layers.values():
        if layer.units:
            names[layer.name] = list(layer.units)
    return names


def numbered_names(spec: Spec) -> dict[str, list[str]]:
    """Number each layer's units after its initial, or after its name if the initial is shared."""
    initials = [name[0].lower() for name, layer in spec.layers.items() if not layer.units]
    names = {}
    for name, layer in spec.layers.items():
        initial = name[0].lower()
        stem = initial if initials.count(initial) == 1 and initial.isalpha() else name
        if stem[-1].isdigit():  # or hidden1's second unit would read as hidden12
            stem += "."
        names[name] = [f"{stem}{number}" for number in range(1, layer.size + 1)]
    return names
