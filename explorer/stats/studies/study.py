"""Repeats an experiment over a grid of settings, and keeps what it has computed."""

import math
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import partial
from multiprocessing import current_process
from threading import current_thread, main_thread
from typing import Any

from explorer.stats.checks import InputError, whole_number
from explorer.stats.progress import report
from explorer.stats.result_tables import Columns, ResultTable, side_by_side
from explorer.stats.results import Result
from explorer.stats.studies.cluster import current_client
from explorer.stats.studies.design import Design, Experiment, checked_design
from explorer.stats.studies.experiments import EXPERIMENTS
from explorer.stats.studies.ledger import Ledger
from explorer.stats.studies.pools import ClusterPool, LocalPool
from explorer.stats.studies.result import StudyResult
from explorer.stats.studies.running import fill_here, fill_on
from explorer.stats.words import count

MOST_TASKS = 10_000_000
# If this many replicates fail in every cell, the fault is in the experiment and not in their luck.
HOPELESS = 20
# A built-in experiment stays in this process if it needs less time than starting workers would cost.
WORTH_WORKERS_SECONDS = 2.0


@dataclass(frozen=True, eq=False)
class Study(Result):
    """An experiment and a grid of its settings. It keeps the replicates that it has computed.

    Attributes
    ----------
    design : Design
        Its `grid`, its fixed `settings` and its `seed`.

    Methods
    -------
    run
    so_far
    """

    design: Design
    _ledger: Ledger = field(repr=False)
    _built_in: bool = field(repr=False)

    def run(self, *, replicates: int = 100, workers: int | None = None) -> StudyResult:
        """The first `replicates`, of which only the missing ones are computed.

        `workers` counts local processes: by default and at most one for each core. 1 means this process.
        """
        design, ledger = self.design, self._ledger
        total = ledger.cells * whole_number("replicates", replicates, 1, MOST_TASKS // ledger.cells)
        asked = math.inf if workers is None else whole_number("workers", workers, 1)
        client = current_client()

        def tell() -> None:
            if reason := ledger.common_failure(min(total, HOPELESS * ledger.cells)):
                raise InputError(f"Every replicate so far has failed, the first with {reason.rstrip('.')}.")
            report(min(ledger.entered / total, 1), partial(self.so_far, replicates=replicates))

        if client is None and workers is None and self._built_in:
            fill_here(design, ledger, total, tell, WORTH_WORKERS_SECONDS)
        if ledger.entered < total:
            from joblib import cpu_count

            processes = int(min(asked, cpu_count()))
            if client is not None:
                fill_on(ClusterPool(client), design, ledger, total, tell)
            elif processes > 1 and not current_process().daemon:  # which may not start processes
                # This process has its libraries loaded, which a worker must wait for. But a user's function may
                # crash it, and a server, whose studies run in threads, needs it for the sliders.
                here_too = self._built_in and current_thread() is main_thread()
                fill_on(LocalPool(processes - here_too), design, ledger, total, tell, here_too=here_too)
            else:
                fill_here(design, ledger, total, tell, math.inf)
        tell()
        return self.so_far(replicates=replicates)

    def so_far(self, *, replicates: int = MOST_TASKS) -> StudyResult:
        """The replicates that are finished, as after Ctrl-C. Nothing is computed."""
        return StudyResult(self.design, *self._ledger.read(whole_number("replicates", replicates, 1)))

    def conclusion(self) -> str:
        ledger = self._ledger
        return (
            f"{self.design.experiment.title}, on a grid of {count(ledger.cells, 'cell')}, with "
            f"{count(ledger.entered // ledger.cells, 'replicate')} computed so far. run() gives the results."
        )

    def tables(self) -> list[ResultTable]:
        def cells() -> Columns:
            return side_by_side({"cell": range(1, self._ledger.cells + 1)}, self.design.columns())

        return [ResultTable("Grid", "A row for each combination of the settings that vary.", cells)]


def study(
    experiment: str | Callable[..., Any],
    *,
    grid: Mapping[str, Iterable[Any]] | None = None,
    theory: Callable[..., Any] | None = None,
    seed: int = 0,
    **settings: Any,
) -> Study:
    """Set up a Monte Carlo study, which its `run` method then computes.

    Parameters
    ----------
    experiment : str or callable
        "rate", "gcv", "coverage", "classifiers", "outliers", "priors" or "components"; or a function that takes
        `seed` and the settings by name, and gives a number or a dict of them.
    grid : mapping, optional
        The values of each setting that varies. The experiment is called for every combination.
    theory : callable, optional
        It takes the same settings without the seed, and gives what the means should be.
    seed : int
        Each replicate's seed derives from it.
    **settings : optional
        The experiment's fixed settings.

    Returns
    -------
    Study

    Examples
    --------
    >>> def largest(*, seed, n):
    ...     return np.random.default_rng(seed).random(n).max()
    >>> study = ex.study(largest, grid={"n": [1, 9]}, theory=lambda n: n / (n + 1))
    >>> study.run(replicates=400, workers=1).mean.round(1).ravel()
    array([0.5, 0.9])
    """
    if callable(experiment):
        chosen = Experiment(experiment, getattr(experiment, "__name__", "experiment"))
    elif isinstance(experiment, str) and experiment in EXPERIMENTS:
        chosen = EXPERIMENTS[experiment]
    else:
        raise InputError(
            f"experiment must be a function or one of {', '.join(EXPERIMENTS)}, not {experiment!r}."
        )
    if misplaced := {"replicates", "workers"} & settings.keys():
        raise InputError(f"{min(misplaced)} is an option of run: study(…).run({min(misplaced)}=…).")
    if theory is not None:
        if not callable(theory):
            raise InputError("theory must be a function of the experiment's settings.")
        chosen = replace(chosen, theory=theory, rate=None, theory_name="theory")
    design = checked_design(chosen, grid, settings, whole_number("seed", seed, 0))
    if theory is not None:
        _ = design.expected  # a fault in it should not wait for the end of the run
    return Study(design, Ledger(len(design.cells)), not callable(experiment))
