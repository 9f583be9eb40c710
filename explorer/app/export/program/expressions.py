"""The expressions of a program. Those that are written alike are one, whichever page they come from."""

from __future__ import annotations

from collections.abc import Callable, Container, Hashable, Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any

from explorer.reactive.tracing import GIVEN, NUMPY, Traced, is_library


@dataclass(eq=False)
class Expression:
    """What a stand-in recorded, without its operators. `suggested_name` is that of the stage that gave it."""

    value: Any
    code: tuple[str | Expression, ...]
    arguments: dict[str, Expression] | None
    suggested_name: str = ""
    users: list[Expression] = field(default_factory=list)  # an entry for each use

    @property
    def parts(self) -> list[Expression]:
        return [piece for piece in self.code if isinstance(piece, Expression)]

    @property
    def is_call(self) -> bool:
        return self.arguments is not None

    @property
    def library_function(self) -> str:
        """Its name, if this is a call such as `ex.fpca(…)`."""
        function = self.parts[0].code if self.is_call else ()
        return str(function[0]).removeprefix("ex.") if is_library(function) else ""

    @property
    def is_given(self) -> bool:
        return self.code == (GIVEN,)

    @property
    def is_numpy(self) -> bool:
        return self.value is NUMPY._value

    @property
    def is_constant(self) -> bool:
        """Whether it is spelled out, with no call and no data."""
        return not self.is_call and not self.is_given and all(part.is_constant for part in self.parts)

    def source(self, written: Callable[[Expression], str]) -> str:
        return "".join(piece if isinstance(piece, str) else written(piece) for piece in self.code)


class Expressions:
    """Turns stand-ins into expressions."""

    def __init__(self) -> None:
        self._by_code: dict[Hashable, Expression] = {}
        # Each stand-in is kept, so that its id stays its own.
        self._by_stand_in: dict[int, tuple[Traced, Expression]] = {}

    def of(self, traced: Traced) -> Expression:
        if id(traced) not in self._by_stand_in:
            code = tuple(piece if isinstance(piece, str) else self.of(piece) for piece in traced._code)
            if (key := (code, traced._identity)) not in self._by_code:
                self._by_code[key] = self._new(traced, code)
            expression = self._by_code[key]
            expression.suggested_name = expression.suggested_name or traced._name
            self._by_stand_in[id(traced)] = traced, expression
        return self._by_stand_in[id(traced)][1]

    def _new(self, traced: Traced, code: tuple[str | Expression, ...]) -> Expression:
        given = traced._arguments
        arguments = None if given is None else {name: self.of(value) for name, value in given.items()}
        expression = Expression(traced._value, code, arguments)
        for part in expression.parts:
            part.users.append(expression)
        return expression


def in_order(ends: Iterable[Expression], known: Container[Expression] = ()) -> list[Expression]:
    """These and all that they are made of, each after its parts; but for what is `known`."""
    seen: set[Expression] = set()

    def visit(expression: Expression) -> Iterator[Expression]:
        if expression not in seen and expression not in known:
            seen.add(expression)
            for part in expression.parts:
                yield from visit(part)
            yield expression

    return [found for end in ends for found in visit(end)]
