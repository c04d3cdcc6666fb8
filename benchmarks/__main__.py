"""python -m benchmarks [SUITE] [ROW ...]

The suites are processes, throughput, experiments, shapes, optimizers, settling, models, scale and
tables. Each prints a Markdown table: the last for docs/results.md, the rest for
docs/performance.md. With no name, all of them run.
"""

import sys
from importlib import import_module

SUITES = (
    *("processes", "throughput", "experiments", "shapes"),
    *("optimizers", "settling", "models", "scale", "tables"),
)

chosen, rows = sys.argv[1:2] or SUITES, sys.argv[2:]
if not set(chosen) <= set(SUITES):
    sys.exit(__doc__)
for suite in chosen:
    print(f"\n## {suite}\n", flush=True)
    import_module(f"benchmarks.{suite}").main(rows)
