"""A whole spec, and what kind of net it describes."""

from dataclasses import dataclass
from functools import cached_property

from pdpsim.engine import (
    CONTEXT,
    HIDDEN,
    INPUT,
    OUTPUT,
    RULES,
)
from pdpsim.spec.schema.net import ConnectionSpec, LayerSpec
from pdpsim.spec.schema.settings import Columns, Settling, Training

TOP_KEYS = (
    "description",
    "layers",
    "connections",
    "patterns",
    "test_patterns",
    "columns",
    "plan",
    "settling",
    "training",
    "phases",
    "conditions",
    "tests",
    "sweep",
)


@dataclass(frozen=True, eq=False)
class Spec:
    """A whole spec, with every value read and checked."""

    description: str
    layers: dict[str, LayerSpec]
    connections: tuple[ConnectionSpec, ...]
    settling: Settling | None
    training: Training
    columns: Columns
    given_keys: frozenset[str]  # the training keys that were given, and such as `output.activation`

    @property
    def has_memory(self) -> bool:
        """True if the answer to a pattern can depend on the patterns before it."""
        return self.settling is not None or bool(self.having(CONTEXT))

    @property
    def has_external(self) -> bool:
        return any(layer.external for layer in self.layers.values())

    @property
    def holds_inputs(self) -> bool:
        """True if some layer has `external: hold`, so that an input may be NaN, which is `*`."""
        return any(layer.external == "hold" for layer in self.layers.values())

    @property
    def has_stochastic_units(self) -> bool:
        return any(layer.kind.fires for layer in self.layers.values())

    @property
    def noisy_layers(self) -> list[LayerSpec]:
        """The layers that have noise on their net input."""
        return [layer for layer in self.layers.values() if layer.noise]

    @property
    def widest_init_range(self) -> float:
        """The greatest `init_range` that any connection has: its own, or else training's."""
        usual = self.training.init_range
        return max(usual if c.init_range is None else c.init_range for c in self.connections)

    @property
    def links_follow_seed(self) -> bool:
        """True if some links are drawn at random, and no `links_seed` has fixed them."""
        has_shares = any(connection.share is not None for connection in self.connections)
        return has_shares and self.training.links_seed is None

    @property
    def learns_in_time(self) -> bool:
        """True if a trial of learning has more than one step."""
        return self.training.through_time or self.settling is not None

    @property
    def least_dt(self) -> float:
        """The `dt` of the slowest layer, in a net that settles."""
        assert self.settling
        return min(self.settling.of(layer).dt for layer in self.having(HIDDEN, OUTPUT))

    @property
    def settles_at_random(self) -> bool:
        """True if settling draws random numbers, so that even a test differs between repeats."""
        if self.settling is None:
            return False
        return self.has_stochastic_units or self.settling.order == "random"

    @property
    def draws_within_trial(self) -> bool:
        """True if training draws random numbers while it presents a pattern."""
        has_noise = self.training.noise > 0 or self.training.flip > 0 or bool(self.noisy_layers)
        return has_noise or self.has_stochastic_units or self.settles_at_random

    @property
    def draws_while_training(self) -> bool:
        """True if training draws any random numbers, once it has its start weights."""
        return self.draws_within_trial or self.training.order != "sequential"

    @property
    def associates(self) -> bool:
        """True for an auto-associator, whose targets are its own inputs."""
        needs_outputs = RULES[self.training.rule].backpropagates or self.contrasts
        return not (self.having(OUTPUT) or needs_outputs)

    @property
    def contrasts(self) -> bool:
        return RULES[self.training.rule].contrasts

    @property
    def answer_cycles(self) -> int:
        """An output's answer is its mean activation over so many of the last cycles."""
        return self.settling.scored_cycles if self.settling and self.contrasts else 1

    @property
    def competes(self) -> bool:
        """True under the competitive rule and under Kohonen's, whose units win and learn."""
        return RULES[self.training.rule].competes

    @property
    def map_layers(self) -> list[LayerSpec]:
        """The layers that are Kohonen's maps, which under his rule are those of winner units."""
        if not RULES[self.training.rule].maps:
            return []
        return [layer for layer in self.layers.values() if layer.kind.wins]

    @property
    def shares_out_inputs(self) -> bool:
        """True under the competitive rule, whose weights follow each input's share of the sum."""
        return self.competes and not RULES[self.training.rule].maps

    @property
    def is_unsupervised(self) -> bool:
        """True for auto-associators and competitive nets, which have a tss without targets."""
        return self.associates or self.competes

    @cached_property
    def responding(self) -> list[LayerSpec]:
        """The layers that respond: those that give the answers, then any others with `response`."""
        outputs = self.side(OUTPUT)
        others = [layer for layer in self.layers.values() if layer not in outputs]
        return outputs + [layer for layer in others if layer.has_response]

    @property
    def has_responses(self) -> bool:
        """True if some layer has a `response`."""
        return any(layer.has_response for layer in self.layers.values())

    @property
    def has_reaction_times(self) -> bool:
        """True if some layer's `response` has `reaches` or `still`."""
        return any(layer.response.is_timed for layer in self.layers.values())

    def side(self, role: int) -> list[LayerSpec]:
        """Return the layers that take the inputs (for INPUT), or give the answers (for OUTPUT).

        An `external` layer takes inputs. In an auto-associator it gives the answers too.
        """
        counts_external = role == INPUT or (role == OUTPUT and self.associates)
        return [
            layer
            for layer in self.layers.values()
            if layer.role == role or (counts_external and layer.external)
        ]

    def having(self, *roles: int) -> list[LayerSpec]:
        """Return the layers that have any of these roles, in order."""
        return [layer for layer in self.layers.values() if layer.role in roles]
