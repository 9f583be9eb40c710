"""Cached steps of a model's computation, each repeated only when something that it read changes."""

import inspect
from collections.abc import Callable, Iterator
from functools import partial, update_wrapper
from typing import Any, Concatenate, Generic, ParamSpec, TypeVar, overload

from explorer.reactive.jobs import Job, allow_interruption
from explorer.reactive.model import Model, Part
from explorer.reactive.reads import Reads, note_reads, recording
from explorer.reactive.tracing import current_trace, named, tracing

T = TypeVar("T")
Arguments = ParamSpec("Arguments")


@overload
def stage(compute: Callable[[Any], T]) -> "Stage[T]": ...
@overload
def stage(compute: Callable[Concatenate[Any, Arguments], T]) -> "Stage[Callable[Arguments, T]]": ...  # type: ignore[overload-cannot-match]
def stage(compute: Any) -> Any:
    """Makes a method of a model, or of a part, a cached property; or a cached method, if it takes arguments.

    Its inputs are recorded as it runs, so none can be forgotten. For slow work, return `background(...)`.
    """
    return Stage(compute)


class Stage(Generic[T]):
    def __init__(self, compute: Callable[..., Any]) -> None:
        self.compute = compute
        self.takes_arguments = len(inspect.signature(compute).parameters) > 1
        update_wrapper(self, compute)  # type: ignore[arg-type]

    def __get__(self, holder: Any, owner: type | None = None) -> T:
        if holder is None:
            return self  # type: ignore[return-value]
        return partial(self._result, holder) if self.takes_arguments else self._result(holder)  # type: ignore[return-value]

    def _result(self, holder: Any, *arguments: Any) -> Any:
        if current_trace() is not None:
            return self._traced(holder, arguments)
        model = holder.model if isinstance(holder, Part) else holder
        key = self, type(holder), arguments
        with model.pinned():
            for owner in _itself_and_lenders(model):
                if (kept := owner.stages.get(key)) is not None and _unchanged(kept[0], model.chosen):
                    note_reads(kept[0])
                    model.stages[key] = kept
                    return kept[1]
            allow_interruption()
            with recording() as reads:
                result = self.compute(holder, *arguments)
        model.stages[key] = reads, result
        return result

    def _traced(self, holder: Any, arguments: tuple[Any, ...]) -> Any:
        trace: Any = current_trace()
        if (key := (self, holder, arguments)) not in trace:
            result = self.compute(holder, *arguments)
            if isinstance(result, Job):
                with tracing(on=False):
                    real = self._result(holder, *arguments)
                trace[key] = result.standing_for(real, self.compute.__name__)
            else:
                trace[key] = named(result, self.compute.__name__)
        return trace[key]


def _itself_and_lenders(model: Model) -> Iterator[Model]:
    yield model
    yield from model.lenders()


def _unchanged(reads: Reads, chosen: dict[str, Any]) -> bool:
    """In order of reading, so that a job whose settings have changed is not asked for its progress."""
    return all(
        (source.progress if isinstance(source, Job) else chosen.get(source)) == value
        for source, value in reads.items()
    )
