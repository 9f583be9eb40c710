"""What a worker does: it runs batches of replicates, and ends with the process that started it."""

import os
import signal
import threading
import time
from collections.abc import Callable, Sequence
from typing import Any

from explorer.stats.studies.design import as_measures
from explorer.stats.studies.ledger import Outcome
from explorer.stats.threads import one_thread

LONGEST_REASON = 300
NICENESS = 10


def run_batch(replicate: Callable[..., Any], calls: Sequence[dict[str, Any]]) -> tuple[list[Outcome], float]:
    """The outcomes, and the seconds that they took."""
    # With more threads BLAS adds in another order, and the last digits would depend on where this runs.
    with one_thread():
        started = time.perf_counter()
        return [_outcome(replicate, call) for call in calls], time.perf_counter() - started


def _outcome(replicate: Callable[..., Any], call: dict[str, Any]) -> Outcome:
    try:
        return as_measures(replicate(**call)) or "The experiment gave no measure."
    except Exception as error:
        return f"{type(error).__name__}: {error}"[:LONGEST_REASON]


def settle_worker(parent: int, *, gives_way: bool = True) -> None:
    """Ctrl-C is the parent's business, and a server's sliders go before replicates."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    if hasattr(os, "nice"):
        os.nice(NICENESS if gives_way else 0)
        threading.Thread(target=_end_with, args=[parent], daemon=True).start()


def _end_with(parent: int) -> None:
    while os.getppid() == parent:
        time.sleep(0.5)
    os._exit(1)
