"""How large an input may be. Each is checked before the memory is taken."""

from pdpsim.base.errors import PdpsimError

MB = 1_000_000

SPEC_BYTES = 16 * MB
SPEC_NESTING = 20
SPEC_KEYS = 20_000
SPEC_VALUES = 500_000  # with aliases expanded
LAYERS = 100
UNITS = 100_000
PHASES = 200
PANELS = 8
CYCLES = 100_000
UPDATES = 1_000_000_000  # of single units, for one pattern
TRIAL_VALUES = 20_000_000  # units times the steps that error goes back through
WEIGHTS = 5_000_000
IMPORT_BYTES = 32 * MB
FILE_BYTES = 300 * MB  # any other text file
TEXT_CHARACTERS = 60 * MB  # of sentences
LINE_LENGTH = 3_000_000  # in a pattern file
UNPACKED_BYTES = 1000 * MB  # npz
WORKBOOK_BYTES = 200 * MB  # xlsx, unpacked
WORKBOOK_CELLS = 10_000_000
PATTERN_VALUES = 60_000_000
COMPARED_PATTERNS = 5000  # the result is quadratic
WORD_LETTERS = 20  # in word perception
GROUPS = 2000  # of a test's patterns
SWEEP_COMBINATIONS = 10_000
CURVE_EPOCHS = 1_000_000
SWEEP_RUNS = 10_000_000
ITEM_ROWS = 100_000_000  # about 10 GB
KEPT_VALUES = 100_000_000  # snapshots, traces, curves and other results held in memory
WORKSHEET_BYTES = 1 * MB
WORKSHEET_SECONDS = 300  # for all its commands, unless --time-limit gives another number
WORKSHEET_FILES_BYTES = 500 * MB  # all that its commands write, or fetch from beside it
WORKSHEET_FIGURES_BYTES = 50 * MB  # in its page
WORKSHEET_OUTPUT_CHARACTERS = 100_000  # that are kept of what one command prints


def check(amount: float, limit: int, what: str, where: object = None, remedy: str = "") -> None:
    """Raise "too many `what`" if an amount is over its limit."""
    if amount > limit:
        message = f"too many {what}: {int(amount):,}, and the limit is {limit:,}."
        raise PdpsimError(f"{message} {remedy or 'Use fewer.'}", where)
