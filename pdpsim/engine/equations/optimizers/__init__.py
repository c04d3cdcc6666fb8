"""The optimizers: ways to turn a weight's gradient into its change.

Each is a file in this folder, which ends with its row, `OPTIMIZER`. It declares the state and the
settings that it needs, and the engine then holds, saves and traces them.
"""

from importlib import import_module
from pkgutil import iter_modules

from pdpsim.engine.backend.packs import Choices
from pdpsim.engine.equations.optimizers.row import Optimizer

MODULES = [import_module(f"{__name__}.{each.name}") for each in iter_modules(__path__)]
ROWS: list[Optimizer] = [module.OPTIMIZER for module in MODULES if hasattr(module, "OPTIMIZER")]
# Momentum comes first, and the others follow in the order of their files.
OPTIMIZERS = {row.name: row for row in sorted(ROWS, key=lambda row: row.name != "momentum")}
# The loops pick from these by the optimizer's place in OPTIMIZERS.
CHANGES = Choices(optimizer.change for optimizer in OPTIMIZERS.values())
PREPARATIONS = Choices(optimizer.prepare for optimizer in OPTIMIZERS.values())
