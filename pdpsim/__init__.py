"""pdpsim: train and examine the networks of Parallel Distributed Processing.

>>> import pdpsim
>>> pdpsim.train("xor-handbook").epochs
289
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from pdpsim.base import notebook as _notebook

if TYPE_CHECKING:
    from pdpsim.api.generating import generate as generate
    from pdpsim.api.loading import load as load
    from pdpsim.api.loading import train as train
    from pdpsim.api.run import Interrupted as Interrupted
    from pdpsim.api.run import Run as Run
    from pdpsim.base.errors import PdpsimError as PdpsimError
    from pdpsim.display.plots.drawing import plot as plot
    from pdpsim.display.report import report as report
    from pdpsim.importers.project import import_project as import_project
    from pdpsim.sweeps.running import sweep as sweep
    from pdpsim.sweeps.sweep import Sweep as Sweep

__version__ = "0.3.0"

# Imported on first use, so that `pdpsim --help` does not wait for NumPy.
_HOMES = {
    "Interrupted": "api.run",
    "PdpsimError": "base.errors",
    "Run": "api.run",
    "Sweep": "sweeps.sweep",
    "generate": "api.generating",
    "import_project": "importers.project",
    "load": "api.loading",
    "plot": "display.plots.drawing",
    "report": "display.report",
    "sweep": "sweeps.running",
    "train": "api.loading",
}
__all__ = list(_HOMES)

# Results show themselves by way of the display, which they stand below and so cannot import.
_notebook.Shown._display = lambda: import_module("pdpsim.display.notebook_views")


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'pdpsim' has no attribute {name!r}")
    return getattr(import_module(f"pdpsim.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
