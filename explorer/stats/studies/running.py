"""Fills a ledger, in this process or on a pool of workers.

Work goes out in short batches, so a cancelled study just sends no more, and leaves the pool to the others.
"""

import time
from collections.abc import Callable
from concurrent.futures import FIRST_COMPLETED, Future, wait
from typing import Any

from explorer.stats.checks import InputError
from explorer.stats.progress import part
from explorer.stats.studies.batches import run_batch
from explorer.stats.studies.design import Design
from explorer.stats.studies.ledger import Ledger
from explorer.stats.studies.pools import Pool

SECONDS_BETWEEN_REPORTS = 0.02
SECONDS_TO_JUDGE = 0.1
# One to work on, and one waiting.
BATCHES_PER_WORKER = 2
# The pool may have been broken by another study's function, or by a lack of memory.
ATTEMPTS = 3


def fill_here(design: Design, ledger: Ledger, total: int, tell: Callable[[], None], seconds: float) -> None:
    """Until the ledger has `total` tasks, or the rest seems to need more than `seconds`.

    `tell` reports progress, and may raise.
    """
    size, timed, spent = 1, -1, 0.0  # the first task is not timed, since it imports libraries
    while (left := total - ledger.entered) > 0:
        if spent > SECONDS_TO_JUDGE and spent / timed * left > seconds:
            return
        tell()
        if not (tasks := ledger.claim(size, total)):
            time.sleep(SECONDS_BETWEEN_REPORTS)  # another run has the rest
            continue
        taken = _run_here(design, ledger, tasks, total)
        size = _next_size(len(tasks), taken, SECONDS_BETWEEN_REPORTS)
        timed, spent = timed + len(tasks), spent + taken * (timed >= 0)


def _run_here(design: Design, ledger: Ledger, tasks: list[int], total: int) -> float:
    """Enters the claimed `tasks`, and gives the seconds that they took."""
    try:
        with part(ledger.entered, total):
            outcomes, taken = run_batch(design.experiment.replicate, list(map(design.call, tasks)))
    except BaseException:
        ledger.give_back(tasks)
        raise
    ledger.enter(tasks, outcomes)
    return taken


def fill_on(
    pool: Pool,
    design: Design,
    ledger: Ledger,
    total: int,
    tell: Callable[[], None],
    *,
    here_too: bool = False,
) -> None:
    """With `here_too`, this process runs batches instead of waiting for the pool's."""
    for _ in range(ATTEMPTS):
        try:
            if (error := _keep_busy(pool, design, ledger, total, tell, here_too)) is None:
                return
        except KeyboardInterrupt:
            pool.interrupt()
            raise
    reason = f"{type(error).__name__}: {str(error).partition('.')[0]}"
    raise InputError(
        f"The workers could not run the experiment ({reason}). With workers=1 it runs in this process."
    ) from error


def _keep_busy(
    pool: Pool, design: Design, ledger: Ledger, total: int, tell: Callable[[], None], here_too: bool
) -> BaseException | None:
    """Until the ledger is full, or the pool fails: then its error is returned."""
    sent: dict[Future[Any], list[int]] = {}
    unsent: list[int] = []
    most, size, own_size = BATCHES_PER_WORKER * pool.workers, 1, 1
    try:
        while ledger.entered < total:
            tell()
            pool.check()
            size = min(size, 1 + ledger.unclaimed(total) // most)  # so that the workers finish together
            while len(sent) < most and (unsent := ledger.claim(size, total)):
                try:
                    batch = pool.submit(
                        run_batch, design.experiment.replicate, list(map(design.call, unsent))
                    )
                except Exception as refusal:
                    return refusal
                sent[batch], unsent = unsent, []
            own = ledger.claim(own_size, total) if here_too else []
            if own:
                own_size = _next_size(
                    len(own), _run_here(design, ledger, own, total), SECONDS_BETWEEN_REPORTS
                )
            elif not sent:
                time.sleep(SECONDS_BETWEEN_REPORTS)  # another run has the rest
            for batch in wait(sent, 0 if own else SECONDS_BETWEEN_REPORTS, FIRST_COMPLETED).done:
                if batch.cancelled():
                    return InputError("The batch was cancelled.")
                if error := batch.exception():
                    return error
                outcomes, taken = batch.result()
                ledger.enter(sent.pop(batch), outcomes)
                size = _next_size(len(outcomes), taken, pool.batch_seconds)
    finally:
        ledger.give_back(unsent + [task for tasks in sent.values() for task in tasks])
    return None


def _next_size(size: int, seconds: float, wanted: float) -> int:
    """It grows by steps, since the next cells of the grid may cost far more than these."""
    return max(1, int(size * min(wanted / max(seconds, 1e-9), 3)))
