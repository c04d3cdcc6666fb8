"""Calling a kernel from Python, so that Ctrl-C is answered at once."""

from concurrent.futures import ThreadPoolExecutor, wait

import numpy as np

from pdpsim.engine.job import NO_LOG, NO_LOGS, Batch, Job, Kernel
from pdpsim.engine.packs import Floats, Ints
from pdpsim.engine.records import EPOCH, LAST_EPOCH, Logs
from pdpsim.engine.tiers import choose_kernel, note_work

CLEAN_PASS_EPOCHS = 0.5  # its cost, beside an epoch of training


def drive(job: Job, kernel: Kernel, batch: Batch, logs: Logs, pausing: bool = False) -> None:
    """Run in another thread, while this one listens. An interrupted run is left as it was."""
    stop = np.zeros(1, dtype=bool)
    with ThreadPoolExecutor(1) as thread:
        try:
            future = thread.submit(job.run, kernel, batch, logs, pausing, stop)
            while wait([future], timeout=0.1).not_done:  # Windows interrupts only a timed wait
                pass
        finally:
            stop[0] = True
    future.result()


def examine(job: Job, batch: Batch, watched: Ints | None = None, steps: int = 0) -> Floats:
    """Record the watched values of each run, as (run, presentation, value).

    The pass is a clean one, which also sets FINAL_TSS; or the first `steps` presentations of the
    next epoch of training.
    """
    batch.counters[:, LAST_EPOCH] = batch.counters[:, EPOCH] + (1 if steps else 0)
    logs = NO_LOGS
    if watched is not None:
        tape = np.zeros((len(batch), steps or job.count, len(watched)))
        logs = Logs(NO_LOG, tape, watched, steps > 0)
    epochs = steps / job.count if steps else CLEAN_PASS_EPOCHS
    drive(job, choose_kernel(job, epochs, len(batch)), batch, logs, pausing=steps > 0)
    note_work(job, epochs * len(batch))
    return logs.tape
