"""Reading what `settle` alone is given: inputs for later cycles, and a forced choice."""

from collections.abc import Mapping, Sequence
from typing import Any

from pdpsim.base.errors import PdpsimError, quoted
from pdpsim.base.notation import shortest
from pdpsim.engine import CONTEXT
from pdpsim.model.dataset import filled
from pdpsim.model.model import Model
from pdpsim.model.names import Unit, find_unit
from pdpsim.spec import values
from pdpsim.testing.probes import probes
from pdpsim.testing.procedure import LaterInput


def later_inputs(model: Model, given: Any) -> list[LaterInput]:
    """Read the inputs that take over part-way: pairs of a cycle and an input, or a mapping."""
    assert model.spec.settling
    pairs = list(given.items() if isinstance(given, Mapping) else given)
    if pairs and not values.is_list(pairs[0]):  # it is a single pair
        pairs = [pairs]
    if pairs:
        check_input_can_change(model)
    cycles = model.spec.settling.cycles
    by_cycle = {}
    for pair in pairs:
        if len(pair) != 2:
            raise PdpsimError('give a cycle and an input, such as 16 and "0 1".', "--then")
        cycle = values.checked("the cycle", values.whole(1), pair[0], "--then")
        if cycle > cycles:
            raise PdpsimError(f"there are only {cycles:,} cycles. Give more --cycles.", "--then")
        if cycle in by_cycle:
            raise PdpsimError(f"cycle {cycle} is given two inputs. Keep one.", "--then")
        by_cycle[cycle] = later_input(model, cycle, pair[1])
    return [by_cycle[cycle] for cycle in sorted(by_cycle)]


def check_input_can_change(model: Model) -> None:
    if model.spec.having(CONTEXT) or model.coding.is_sentences:
        raise PdpsimError(
            "this net's input changes only between patterns. Give the inputs as a sequence.",
            model.name,
        )


def later_input(model: Model, cycle: int, given: Any) -> LaterInput:
    """Read an input as a probe is read. The name of a pattern gives that pattern's input."""
    is_typed = isinstance(given, str)
    try:
        inputs = filled(probes(model, given if is_typed else [given]), model.scaling).inputs[0]
    except PdpsimError as error:
        names = model.patterns.names if model.patterns and is_typed else []
        if not (model.patterns and is_typed and given.casefold() in map(str.casefold, names)):
            hint = " It may also be the name of a pattern." if names else ""
            raise PdpsimError(error.complaint + hint, "--then") from None
        inputs = model.patterns.inputs[model.patterns.index(given)]
    return LaterInput(cycle, inputs, given if is_typed else " ".join(map(shortest, inputs)))


def units_to_choose(model: Model, choice: str | Sequence[str]) -> list[Unit]:
    """Return the two units of a forced choice, or none if none is asked for."""
    if not choice:
        return []
    names = choice.split(",") if isinstance(choice, str) else choice
    units = [find_unit(model, name.strip()) for name in names]
    if len(units) != 2 or units[0] == units[1]:
        raise PdpsimError("a choice is between two units. Write it like e2,o2.", "--choice")
    for layer, _ in units:
        if model.spec.layers[layer].response.scale is None:
            remedy = "Give that layer `response: {scale: 10}`."
            raise PdpsimError(f"{quoted(layer)} has no probabilities. {remedy}", "--choice")
    return units
