"""The records that the loops work from.

A Plan describes a net and its way of learning. It holds only numbers, so that a kernel can be
compiled with them as constants. Work holds the arrays of one call.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from pdpsim.base.array_types import Flags, Floats, Ints
from pdpsim.engine.planning.state import Uses

ROLES = ("bias", "input", "context", "hidden", "output")
BIAS, INPUT, CONTEXT, HIDDEN, OUTPUT = range(5)
ORDERS = ("sequential", "shuffled", "sampled")
SEQUENTIAL, SHUFFLED, SAMPLED = range(3)
STATUSES = ("running", "solved", "limit", "diverged")
RUNNING, SOLVED, LIMIT, DIVERGED = range(4)
TSS_SERIES, HELD_OUT_SERIES, GCOR_SERIES = range(3)  # the last axis of Log.history
FIRST_NAMED_SERIES = 3
GOES_ON, ENDS_TRIAL, ENDS_BATCH = range(3)
EXTERNALS = (None, "add", "clamp", "start")
NO_EXTERNAL, ADDED, CLAMPED, STARTING = range(4)
PRIMING = -1  # the cycle before the first, in a net that is primed


class Layer(NamedTuple):
    number: int
    role: int
    size: int
    padded: int  # size, rounded up to whole packs
    place: int  # of its first unit, in a piece of state that has one value per unit
    start: int  # the same, in a piece that has a row of them for each pattern in the net
    ordinal: int  # of its first unit, among those that are computed
    column: int  # of its inputs or targets, in a pattern
    external: int  # what it does with external input
    external_column: int
    is_scored: bool  # it has targets, and its errors count in tss
    is_fed: bool  # some connection goes into it
    activation: int  # a place in ACTIVATIONS, whose traits follow
    is_normalised: bool
    fires: bool
    wins: bool
    is_dynamic: bool
    splits: bool
    temperature: float
    low: float  # the two values of a binary unit
    high: float
    floor: float  # the bounds of any unit
    ceiling: float
    rest: float
    leak: float
    istr: float  # if it splits its input, the strength of the positive weights alone
    gamma: float
    estr: float
    is_one_hot: bool  # a pattern holds only the number of the unit that is on
    listed: int  # input only: its row in the schedule's `first_on`
    needs_delta: bool  # some weight into it, or below it, learns
    hears_error: bool  # error comes back to it from the units that it sends to
    source: int  # context only: the `start` of the layer that it copies
    decay: float
    start_act: float


class Connection(NamedTuple):
    """Weights from one layer to another. A layer's biases are its connection from BIAS."""

    sender: Layer
    receiver: Layer
    start: int  # of its weights, stored a row per sender
    first: bool  # among the connections into its receiver
    last: bool
    loops: bool  # it goes back to an earlier layer, or to its own
    delayed: bool  # it carries the sender's activation of the cycle before
    steady: bool  # in settling: it carries the same in every cycle of a pattern
    learns: bool
    masked: bool  # some of its weights are frozen
    limited: bool
    sparse: bool  # most senders are silent: see sparse.py


class Settling(NamedTuple):
    cycles: int = 1
    scored_cycles: int = 1
    dt: float = 1.0
    integrates_act: bool = False
    updates: int = 0  # of single units, in a cycle in random order
    units: int = 0  # that those are drawn from
    anneals: bool = False
    primed: bool = False
    still_move: float = 0.0  # a unit that moves no more than this in a cycle is still


class Plan(NamedTuple):
    starts: tuple[int, ...]  # of each piece of state, in memory
    layers: tuple[Layer, ...]
    connections: tuple[Connection, ...]
    bits: int  # of a float
    width: int  # units in a pack
    block: int  # most patterns that go through the net side by side
    pairs: bool  # a small net learns from two patterns at a time, to keep the processor busy
    span: int  # most patterns that go through it one after another, in one trial
    frames: int  # most steps that are in memory at once
    blas: bool  # products over many rows go to BLAS
    columns: int  # the length of a pattern
    weight_count: int  # with padding
    rule: int  # a place in RULES, whose traits follow
    backpropagates: bool
    corrects_errors: bool
    optimizer: int  # a place in OPTIMIZERS
    cross_entropy: bool
    order: int
    uses: Uses  # which of the optional settings
    fused: bool  # each pattern's gradient goes straight into the weights
    direct: bool  # each update takes its gradient straight from the one pattern's deltas
    gathers: bool  # gradients are summed, for an update at the end of the batch
    random: bool  # training draws random numbers
    weighted: bool  # frequencies multiply the deltas
    constrained: bool  # some connection is masked or limited
    tied: bool
    lesioned: bool
    has_context: bool
    competes: bool
    settles: bool
    at_random: bool  # units are updated one at a time
    has_dynamics: bool
    has_external: bool
    associates: bool  # each external layer's target is its own input
    keeps_sums: bool  # the net input is kept as it was summed, too
    keeps_turns: bool  # and each unit's activation before its update, and its net input then
    halves: bool  # a symmetric weight takes the mean of its two gradients
    settling: Settling
    unrolled: bool  # a trial of learning keeps every step, and error goes back through them all
    by_sequence: bool  # a batch ends where its sequence does
    in_step: bool  # all runs begin their trials and batches together, so they can share lanes
    ignores: bool  # some targets are NaN
    holds_out: bool  # after each epoch, other patterns are tested
    keeps_best: bool
    tracks_gcor: bool
    records: bool
    traces: bool
    noisy_tests: bool
    own_size: int = 0  # of the first part of memory, which holds the lasting pieces
    size: int = 0


class Schedule(NamedTuple):
    """The patterns: `size` to train on, then those that are held out."""

    size: int
    held_out_sets: Ints  # (set, 2): its size, and its series in the history, or -1
    batch: int  # patterns between updates
    resets: Flags  # by pattern: it begins a sequence
    afresh: Flags  # by pattern: settling units start from rest
    frequencies: Floats  # by pattern
    sequences: Ints  # where each sequence begins, and at the end, `size`
    cumulative_frequency: Floats  # by sequence
    unshuffled: Ints  # working space: the sequences that have yet to be drawn
    order: Ints  # (lane, position): the pattern presented there in this epoch
    origins: Ints  # if these are a part of the patterns, the position of each among them all
    temperatures: Floats  # by cycle since the units started afresh; the last one holds
    unit_places: Ints  # (computed unit, 2): its place in the first row, and its step to the next
    on: Ints  # the units of sparse layers that are not 0, pattern after pattern
    first_on: Ints  # (input layer, pattern): where in `on` its units begin
    ties: Ints  # (pair, 2): a weight, and the first weight of its tied group


class Queue(NamedTuple):
    """The runs to train. Each takes a lane when one is free."""

    values: Floats  # (run, value): its settings, its lasting state and its results
    places: Ints  # where in memory each of those values belongs
    seeds: Ints
    epochs: Ints  # that it has had
    last_epochs: Ints
    statuses: Ints
    repeats: Ints  # in a noisy test, which of the repeats it is
    pausing: bool  # `last_epochs` end a part of each run, and not the run
    in_lane: Ints  # by lane: its run, or -1
    lags: Ints  # by lane: its run's epoch, less the count of epochs in this call


class Snapshots(NamedTuple):
    """Of a single run."""

    every: int  # so many epochs; or 0
    places: Ints  # of its weights, in memory
    taken: Floats  # (snapshot of this call, weight)


class Log(NamedTuple):
    history: Floats  # (run, epoch of this call, series); may have no epochs
    epochs: int
    recording: Floats  # (run, slot and cycle, value); may have no slots
    slots: Ints  # by position in the pass, as far as any is recorded: where it goes, or -1
    first_cycle: int  # of those that are recorded
    cycles: int
    presented: Ints  # (run, slot): the pattern
    endings: Ints  # (run, slot): whether a trial ends there, and a batch too
    watched: Ints  # (value, 2): its place in memory, and its distance from the next row's
    snapshots: Snapshots


class Work(NamedTuple):
    schedule: Schedule
    queue: Queue
    log: Log
    keys: NDArray[np.uint64]  # by lane: the random key of this epoch
    turn_keys: NDArray[np.uint64]  # working space: the same, for units in random order
    stop: Flags  # set from another thread, to give up at once


class Trial(NamedTuple):
    """What goes forward through the net, step by step, before any error comes back."""

    position: int  # of its first pattern, in the pass
    rows: int  # patterns side by side; nearly always one
    length: int  # patterns one after another; more than one only if error goes back through them
    learns: bool
    noisy: bool
    afresh: bool  # settling units start from rest, and not where the last trial left them


class Step(NamedTuple):
    """One update of every unit."""

    position: int
    rows: int
    cycle: int  # from 0
    row: int  # the first of the rows of units that hold it
    before: int  # the same for the step before
    learns: bool
    noisy: bool
