"""The records that the training loop works from. layout.py fills them in.

Plan, Layer and Connection describe a net's shape and hold only numbers, so that a kernel can be
compiled with them as constants. The others hold the arrays of one job.
"""

from typing import Any, NamedTuple

from pdpsim.engine.packs import Flags, Floats, Ints, Packs

ROLES = ("bias", "input", "context", "hidden", "output")
BIAS, INPUT, CONTEXT, HIDDEN, OUTPUT = range(5)
ORDERS = ("sequential", "shuffled", "sampled")
SEQUENTIAL, SHUFFLED, SAMPLED = range(3)
STATUSES = ("running", "solved", "limit", "diverged")
RUNNING, SOLVED, LIMIT, DIVERGED = range(4)

# Numbers that each run has its own value of: its settings, then its results.
# tss at or above CEILING is divergence; it is infinite until the first epoch has set it.
LRATE, MOMENTUM, WEIGHT_DECAY, NOISE, ECRIT, TOLERANCE = range(6)
CEILING, FINAL_TSS, BEST_TSS, GCOR, SEATED, SIGNAL, VERDICT, PATTERN = range(6, 14)
DIALS = 14
SEED, EPOCH, LAST_EPOCH, STATUS = range(4)  # the columns of Runs.counters
RUN, LAG = range(2)  # the columns of Runs.seats; a run's epoch is the clock plus its lag
TSS_SERIES, HELD_OUT_SERIES, GCOR_SERIES = range(3)  # the last axis of Logs.history


class Layer(NamedTuple):
    number: int
    role: int
    size: int
    padded: int  # size, rounded up to whole packs
    start: int  # of its units, in net, act, error, delta and target
    column: int  # of its inputs or targets, in a pattern
    activation: int
    temperature: float
    needs_delta: bool  # some weight into it, or below it, learns
    source: int  # context only: where the layer that it copies starts
    decay: float
    start_act: float
    off: float  # what a threshold unit gives, if not 0 and 1
    on: float


class Connection(NamedTuple):
    """Weights from one layer to another. A layer's biases are its connection from BIAS."""

    sender: Layer
    receiver: Layer
    start: int  # of its weights, stored a row per sender
    first: bool  # among the connections into its receiver
    last: bool
    learns: bool
    masked: bool  # some of its weights are frozen
    limited: bool
    sparse: bool  # most senders are silent: see sparse.py


class Regions(NamedTuple):
    """Where each array of State begins, in the one block of memory."""

    dials: int
    weights: int
    change: int
    gradient: int
    previous_gradient: int
    best: int
    free: int
    low: int
    high: int
    fade: int
    drift: int
    net: int
    act: int
    error: int
    delta: int
    target: int
    context: int
    leeway: int
    frequency: int
    squares: int
    misses: int


class Plan(NamedTuple):
    rule: int
    backpropagates: bool
    corrects_errors: bool
    cross_entropy: bool
    slope_offset: float
    order: int
    immediate: bool  # each weight changes as soon as its receiver has a delta
    gathers: bool  # gradients are summed, for an update after the pass or the batch
    block: int  # most patterns that go through the net together; above 1, by BLAS
    random: bool  # training draws random numbers
    noisy: bool
    weighted: bool  # frequencies multiply the deltas
    decays: bool
    tied: bool
    has_tolerance: bool
    tracks_gcor: bool
    keeps_best: bool
    recurrent: bool
    ignores: bool  # some targets are NaN
    taped: bool
    columns: int  # the length of a pattern
    weight_count: int  # with padding
    at: Regions


class State(NamedTuple):
    """A net in training."""

    plan: Plan
    layers: Any
    connections: Any
    width: int  # units in a pack
    keys: Any  # this epoch's random key, by lane
    dials: Packs
    # By weight:
    weights: Packs
    change: Packs
    gradient: Packs
    previous_gradient: Packs
    best: Packs  # the weights of the epoch with least held-out tss
    free: Packs  # 1 if the weight learns
    low: Packs
    high: Packs
    fade: Packs
    drift: Packs
    # By unit:
    net: Packs
    act: Packs
    error: Packs
    delta: Packs
    target: Packs
    context: Packs  # what context units hold between epochs
    leeway: Packs  # multiplies the tolerance, for an output whose targets are scaled
    frequency: Packs  # by row of the turn
    # Sums over a pass:
    squares: Packs
    misses: Packs  # outputs outside the tolerance


class Turn(NamedTuple):
    """A presentation of `rows` patterns at once; nearly always of one."""

    position: int
    rows: int
    learning: bool


class Schedule(NamedTuple):
    """The patterns: `size` to train on, then `held_out` more."""

    size: int
    held_out: int
    batch: int  # patterns between updates
    resets: Flags  # by pattern: context goes back to its start first
    sequences: Ints  # where each sequence begins, and at the end, `size`
    frequencies: Floats  # by pattern
    cumulative_frequency: Floats  # by sequence
    deck: Ints  # scratch space for shuffling sequences
    order: Ints  # (lane, position): the pattern presented there in this epoch
    ties: Ints  # (pair, 2): a weight, and the first weight of its tied group
    stop: Flags  # set from another thread, to give up at once


class Runs(NamedTuple):
    """The runs to train. Each takes a lane when one is free."""

    values: Floats  # (run, value): all that a run needs in order to go on
    slots: Ints  # where in memory each value belongs
    counters: Ints
    seats: Ints  # (lane, 2)
    pausing: bool  # LAST_EPOCH ends a chunk of the run, not the run


class Logs(NamedTuple):
    history: Floats  # (run, epoch of this call, series); may be empty
    tape: Floats  # (run, presentation, value); may be empty
    watched: Ints  # (value, 2): its place in memory, and its distance from the next row's
    tapes_learning: bool  # the tape takes a training pass, not a clean one


class Work(NamedTuple):
    keys: Any
    schedule: Schedule
    runs: Runs
    logs: Logs
