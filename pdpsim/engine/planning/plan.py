"""The records that the loops work from.

A Plan describes a net and its way of learning. It holds only numbers, so that a kernel can be
compiled with them as constants. Work holds the arrays of one call.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from pdpsim.base.array_types import Flags, Floats, Ints
from pdpsim.engine.planning.state import Uses

# Each tuple of names is followed by the numbers that stand for those names in the loops.
ROLES = ("bias", "input", "context", "hidden", "output")
BIAS, INPUT, CONTEXT, HIDDEN, OUTPUT = range(5)
ORDERS = ("sequential", "shuffled", "sampled")
SEQUENTIAL, SHUFFLED, SAMPLED = range(3)
STATUSES = ("running", "solved", "limit", "diverged")
RUNNING, SOLVED, LIMIT, DIVERGED = range(4)
EXTERNALS = (None, "add", "clamp", "hold", "start")
NO_EXTERNAL, ADDED, CLAMPED, HELD, STARTING = range(5)

TSS_SERIES, HELD_OUT_SERIES, GCOR_SERIES = range(3)  # the last axis of Log.history
FIRST_NAMED_SERIES = 3  # the series from here on are the tss of each named set that is held out
GOES_ON, ENDS_TRIAL, ENDS_BATCH = range(3)  # the values of Log.endings
PRIMING = -1  # the cycle before the first, in a net that is primed


class Layer(NamedTuple):
    """A layer of units: where its values lie in memory, and how its units behave.

    Hidden and output layers are called *computed*, as they take their activations from a net input.
    """

    number: int  # its index in Plan.layers
    role: int
    size: int
    padded: int  # size, rounded up to whole packs
    place: int  # the index of its first unit, in a piece of state that has one value per unit
    start: int  # the same, in a piece that has a row of units for each pattern in the net
    first_unit: int  # the number of computed units in the layers before it
    column: int  # where its inputs or targets begin, in a pattern
    external: int  # what it does with external input: an index in EXTERNALS
    external_column: int  # where its external input begins, in a pattern
    holds: bool  # some of its units may be held at a value: see loops/holding.py
    is_scored: bool  # it has targets, and its errors count in tss
    is_fed: bool  # some connection goes into it
    activation: int  # an index in ACTIVATIONS. The next five fields come from that row
    is_normalised: bool  # its units share out a total of 1, as softmax has it
    fires: bool  # its units are on or off at random
    wins: bool  # only the units with the greatest net input are on
    is_dynamic: bool  # its units build on their last activation
    splits: bool  # its units keep excitation and inhibition apart
    winners: int  # if its units win, how many do
    grid_columns: int  # in a map, the units lie in rows of this length
    temperature: float
    noise: float  # the standard deviation of the noise on its net input
    is_noisy: bool  # that is not 0
    low: float  # the two values of a binary unit
    high: float
    floor: float  # the bounds of any unit
    ceiling: float
    leak: float  # the rate at which a dynamic unit decays towards its rest
    dt: float  # in settling: the share of the way that a unit goes in a cycle
    integrates_act: bool  # dt slows the activation, in place of the net input
    istr: float  # the strength of input from other units; if it splits, of the excitation alone
    gamma: float  # if it splits its input, the strength of the inhibition
    estr: float  # the strength of external input
    is_one_hot: bool  # a pattern holds only the number of the unit that is on
    input_number: int  # input only: its index among the input layers, for Schedule.first_on
    needs_delta: bool  # some weight into it, or below it, learns
    receives_error: bool  # error comes back to it from the units that it sends to
    source: int  # context only: the `start` of the layer that it copies
    decay: float  # context only: the share of its own last activation that it keeps
    start_act: float  # context only: its activation where a sequence begins


class Connection(NamedTuple):
    """The weights from one layer to another. A layer's biases are its connection from BIAS."""

    sender: Layer
    receiver: Layer
    start: int  # the index of its first weight. The weights are stored a row per sender
    first: bool  # it is the first of the connections into its receiver
    last: bool  # it is the last of them
    loops: bool  # it goes back to an earlier layer, or to its own
    delayed: bool  # it carries the sender's activation of the cycle before
    steady: bool  # in settling: it carries the same in every cycle of a pattern
    learns: bool
    lrate_factor: float  # the lrate of its weights is multiplied by it
    masked: bool  # some of its weights are frozen, or do not exist
    limited: bool  # some of its weights are kept within limits
    sparse: bool  # most senders are silent: see loops/sparse.py


class SettlingPlan(NamedTuple):
    """How a net settles. The defaults stand for a net that does not."""

    cycles: int = 1  # for each pattern
    scored_cycles: int = 1  # so many of the last cycles have targets to learn from
    integrates_act: bool = False  # some layer integrates its activation
    updates: int = 0  # in random order: how many single units are updated in a cycle
    units: int = 0  # how many units those are drawn from
    anneals: bool = False  # the temperature follows Schedule.temperatures
    primed: bool = False  # a pass with no input comes before the first cycle
    settled_within: float = 0.0  # a unit is still if a cycle moves it no more than this times dt


class Plan(NamedTuple):
    """A net, its way of learning, its short cuts and its layout in memory. layout.py makes it."""

    starts: tuple[int, ...]  # where each piece of state begins in memory
    layers: tuple[Layer, ...]
    connections: tuple[Connection, ...]
    bits: int  # in a float: 32 or 64
    width: int  # units in a pack
    block: int  # most patterns that go through the net side by side
    pairs: bool  # a small net learns from two patterns at a time, to keep the processor busy
    span: int  # most patterns that go through the net one after another, in one trial
    frames: int  # most steps that are in memory at once
    blas: bool  # products over many rows go to BLAS
    columns: int  # the length of a pattern
    weight_count: int  # padding included
    rule: int  # an index in RULES. The next two fields come from that row
    backpropagates: bool
    corrects_errors: bool
    optimizer: int  # an index in OPTIMIZERS
    cross_entropy: bool
    order: int  # an index in ORDERS
    uses: Uses  # for each optional setting, whether it is in use
    fused: bool  # each pattern's gradient goes straight into the weights
    direct: bool  # each update takes its gradient straight from the one pattern's deltas
    gathers: bool  # gradients are summed, for an update at the end of the batch
    random: bool  # training draws random numbers
    weighted: bool  # frequencies multiply the deltas
    constrained: bool  # some connection is masked or limited
    tied: bool  # some weights share their gradients
    lesioned: bool  # each run has weights that are cut for good
    has_context: bool
    contrasts: bool  # the rule is contrastive learning
    competes: bool  # the rule is competitive learning, or Kohonen's
    maps: bool  # the rule is Kohonen's
    settles: bool
    in_random_order: bool  # units are updated one at a time, in random order
    has_dynamics: bool  # some layer is dynamic
    has_net_noise: bool  # some layer is noisy
    has_external: bool  # some layer takes external input
    holds: bool  # some layer may have units that are held
    holds_every_output: bool  # a plus phase leaves none free, and need not sum their net input
    associates: bool  # each external layer's target is its own input
    keeps_sums: bool  # the net input as it was summed is kept too, in `internal`
    keeps_turns: bool  # each unit's activation before its update is kept, and its net input then
    halves: bool  # a symmetric weight takes the mean of its two gradients
    settling: SettlingPlan
    unrolled: bool  # a trial of learning keeps every step, and error goes back through them all
    has_start_frames: bool  # in such a trial, each pattern starts from a frame of its own
    by_sequence: bool  # a batch ends where its sequence does
    in_step: bool  # all runs begin their trials and batches together, so they can share lanes
    ignores: bool  # some targets are NaN
    holds_out: bool  # after each epoch, the held-out patterns are tested
    keeps_best: bool  # the weights of the epoch with the least held-out tss are kept
    tracks_gcor: bool
    records: bool  # values are copied out of memory, for a test or a trace
    traces: bool  # all the arithmetic of training is recorded
    noisy_tests: bool  # tests have the noise that otherwise only training has
    lasting_size: int = 0  # the number of values in the lasting pieces, which come first in memory
    size: int = 0  # the number of values in memory, for each lane

    def __hash__(self) -> int:
        """Return a hash that leaves out the connections, which repeat the layers many times."""
        return hash((self.starts, self.layers))


class Schedule(NamedTuple):
    """How the patterns are presented. The first `size` are trained on; the rest are held out."""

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
    widths: Floats  # of a map's neighbourhood, by epoch; the last one holds
    # (computed unit, 3): its place in row 0, its step to the next row, and its place in `rest`
    unit_places: Ints
    on: Ints  # the units of sparse layers that are not 0, pattern after pattern
    first_on: Ints  # (input layer, pattern): where in `on` its units begin
    ties: Ints  # (pair, 2): a weight, and the first weight of its tied group


class Queue(NamedTuple):
    """The runs to train. Each takes a lane when one is free."""

    values: Floats  # (run, value): its settings, its lasting state and its results
    places: Ints  # where in memory each of those values belongs
    seeds: Ints  # by run, as are the next four
    epochs: Ints  # how many it has had
    last_epochs: Ints  # the epoch at which it is to stop
    statuses: Ints
    repeats: Ints  # in a noisy test, which of the repeats it is
    pausing: bool  # each run only pauses at its last epoch, and will go on in a later call
    in_lane: Ints  # by lane: its run, or -1
    lags: Ints  # by lane: its run's epoch, less the count of epochs in this call


class Snapshots(NamedTuple):
    """Copies of a single run's weights, taken as it trains."""

    every: int  # epochs between snapshots; 0 for none
    places: Ints  # where the weights are in memory
    taken: Floats  # (snapshot of this call, weight)


class Log(NamedTuple):
    """What a call is to record, and the arrays that it records into.

    Each pattern that is recorded has a *slot* in the recording.
    """

    history: Floats  # (run, epoch of this call, series); may have no epochs
    epochs: int  # in the history
    recording: Floats  # (run, slot and cycle, value); may have no slots
    slots: Ints  # by position in the pass, as far as any is recorded: its slot, or -1
    first_cycle: int  # the first cycle that is recorded
    cycles: int  # how many are recorded
    presented: Ints  # (run, slot): the pattern
    endings: Ints  # (run, slot): GOES_ON, ENDS_TRIAL, or ENDS_BATCH, which ends a trial too
    watched: Ints  # (value, 2): its place in memory, and its distance from the next row's
    snapshots: Snapshots


class Work(NamedTuple):
    """All that one call of the loops is given, besides the plan, the memory and the patterns."""

    schedule: Schedule
    queue: Queue
    log: Log
    keys: NDArray[np.uint64]  # by lane: the random key of this epoch
    turn_keys: NDArray[np.uint64]  # working space, by lane: the key for units in random order
    drawn_places: Ints  # working space, by lane: where the unit whose turn it is lies in its piece
    changed_lanes: Ints  # working space: the lanes in which a turn has changed its unit
    stop: Flags  # set from another thread, to give up at once


class Trial(NamedTuple):
    """The patterns that go forward through the net, step by step, before any error comes back."""

    position: int  # of its first pattern, in the pass
    rows: int  # patterns side by side; nearly always one
    length: int  # patterns one after another; more than one only if error goes back through them
    learns: bool
    noisy: bool  # it has the noise and the flips that are in use
    afresh: bool  # settling units start from rest, and not where the last trial left them
    is_plus: bool  # in contrastive learning: the outputs are held at their targets


class Step(NamedTuple):
    """One update of every unit."""

    position: int  # of its first pattern, in the pass
    rows: int  # patterns side by side
    cycle: int  # from 0; or PRIMING
    row: int  # the first of the rows of units that hold this step's values
    before: int  # the first of the rows that hold the values of the step before
    learns: bool
    noisy: bool
    is_plus: bool
