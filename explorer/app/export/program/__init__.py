"""The Python that repeats some pages' analyses, in pieces that make a script or a notebook."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from explorer.app.export.program.expressions import Expression, Expressions, in_order
from explorer.app.export.program.layout import MOST_ON_LINES_OF_THEIR_OWN, quoted, statement
from explorer.app.export.program.names import distinct_names, identifier, variable_names
from explorer.app.export.program.recording import import_of, record
from explorer.data.files import DataFile
from explorer.pages import PageModel
from explorer.sources.loading import is_object
from explorer.stats.curves import Curves
from explorer.stats.results import Result

LONGEST_REPEATED = 30  # characters of an operation; a longer one that is used twice gets a variable


@dataclass(frozen=True)
class Finding:
    """A result of the library, with the code that gives it."""

    code: str
    result: Result | Curves

    @property
    def main_table(self) -> str:
        """The code that gives it as a DataFrame."""
        tables = self.result.tables() if isinstance(self.result, Result) else ()
        return f"{self.code}.to_frame({quoted(tables[0].title) if tables else ''})"


@dataclass(frozen=True)
class Analysis:
    """`numbers` is the statement that gathers the page's numbers in the variable `numbers_name`."""

    heading: str
    steps: list[str]
    numbers_name: str
    numbers: str
    findings: list[Finding]


@dataclass(frozen=True)
class Program:
    """`needs` has a sentence on each thing that must be there before it runs."""

    imports: str
    needs: list[str]
    data_steps: list[str]
    analyses: list[Analysis]


@dataclass(frozen=True, eq=False)
class _Page:
    model: PageModel
    numbers: Expression
    findings: list[Expression]

    @property
    def ends(self) -> list[Expression]:
        return [*self.findings, self.numbers]


def program(models: Sequence[PageModel]) -> Program:
    expressions = Expressions()
    pages = [_recorded(model, expressions) for model in models]
    every = in_order(end for page in pages for end in page.ends)
    findings = {found for page in pages for found in page.findings}
    variables = _worth_a_variable(every, findings)
    data = _data_steps(variables, findings)
    steps, written = {}, set(data)
    for page in pages:
        steps[page] = [step for step in in_order(page.ends) if step in variables and step not in written]
        written.update(steps[page])

    labels = distinct_names(
        {page: identifier(page.model.page_name()) or "page" for page in pages},
        [lambda page: identifier(page.model.tab.name)],
    )
    numbers_names = {page: f"{labels[page]}_results" if len(pages) > 1 else "results" for page in pages}
    places = [{step: labels[page] for page in pages for step in steps[page]}, _groups_of_numbers(pages)]
    names = variable_names(list(variables), places, numbers_names.values())

    def source(expression: Expression) -> str:
        return names.get(expression) or expression.source(source)

    def assignments(chosen: list[Expression]) -> list[str]:
        return [statement(f"{names[step]} = {step.source(source)}") for step in chosen if not step.is_given]

    analyses = [
        Analysis(
            _heading(page.model),
            assignments(steps[page]),
            numbers_names[page],
            statement(f"{numbers_names[page]} = {source(page.numbers)}"),
            [Finding(statement(source(found)), found.value) for found in page.findings],
        )
        for page in pages
    ]
    return Program(_imports(every), _needs(every, names), assignments(data), analyses)


def _recorded(model: PageModel, expressions: Expressions) -> _Page:
    traced, traced_findings = record(model)
    numbers, findings = expressions.of(traced), list(map(expressions.of, traced_findings))
    shown = [found for found in model.tab.findings() if found is not None]
    if not findings or len(findings) < len(shown):
        findings = _likeliest_findings(in_order([numbers, *findings]), shown) or findings
    return _Page(model, numbers, list(dict.fromkeys(findings)))


def _likeliest_findings(expressions: list[Expression], shown: list[Result]) -> list[Expression]:
    """For a tab whose findings cannot be traced: the last results of their types. If it has none, the very last."""
    results = [
        step
        for step in expressions
        if (step.is_call or step.suggested_name) and isinstance(step.value, Result)
    ]
    alike = [
        step
        for kind, count in Counter(map(type, shown)).items()
        for step in [step for step in results if type(step.value) is kind][-count:]
    ]
    return alike if shown else results[-1:]


def _worth_a_variable(every: list[Expression], findings: set[Expression]) -> dict[Expression, None]:
    """In the order of `every`."""
    chosen: set[Expression] = set()
    uses: Counter[Expression] = Counter()
    for expression in reversed(every):
        if _stands_alone(expression) or (
            (uses[expression] > 1 or expression in findings) and _is_work(expression)
        ):
            chosen.add(expression)
        for part in expression.parts:
            # What is written out at each use has its parts written as often.
            uses[part] += 1 if expression in chosen else max(uses[expression], 1)
    return dict.fromkeys(expression for expression in every if expression in chosen)


def _stands_alone(expression: Expression) -> bool:
    if expression.code[0] in ("[", "(") and len(expression.parts) > MOST_ON_LINES_OF_THEIR_OWN:
        return True
    is_library_object = expression.library_function and not isinstance(expression.value, np.ndarray | float)
    return bool(expression.is_given or expression.suggested_name or is_library_object)


def _is_work(expression: Expression) -> bool:
    """Whether a reader would mind seeing it twice."""
    if expression.is_call:
        return not any(isinstance(part.value, np.ndarray) for part in expression.parts[0].parts)
    return expression.code[0] == "(" and not expression.is_constant and _length(expression) > LONGEST_REPEATED


def _length(expression: Expression) -> int:
    """Roughly, in characters."""

    def text(part: Expression) -> str:
        return part.suggested_name or part.library_function or part.source(text)

    return len(expression.source(text))


def _data_steps(variables: dict[Expression, None], findings: set[Expression]) -> list[Expression]:
    """Those that lead to curves or a table without an analysis."""
    analyses = {found for found in findings if not isinstance(found.value, Curves)}
    data = [
        variable
        for variable in variables
        if is_object(variable.value) and analyses.isdisjoint(in_order([variable]))
    ]
    return [step for step in in_order(data) if step in variables]


def _groups_of_numbers(pages: list[_Page]) -> dict[Expression, str]:
    """The key of the first inner dictionary of the results that needs each, such as "ridge"."""
    groups: dict[Expression, str] = {}
    for page in pages:
        for key, entry in zip(page.numbers.parts[::2], page.numbers.parts[1::2], strict=True):
            group = identifier(key.value) if entry.code[0] == "{" else ""
            groups |= dict.fromkeys(in_order([entry], known=groups), group)
    return groups


def _heading(model: PageModel) -> str:
    return f"{model.tab.question} ({model.tab.title})" if len(model.tabs) > 1 else model.question


def _imports(every: list[Expression]) -> str:
    numpy = ["import numpy as np", ""] * any(expression.is_numpy for expression in every)
    kinds = [expression.value for expression in every if isinstance(expression.value, type)]
    own_pages = sorted({import_of(kind) for kind in kinds if issubclass(kind, PageModel)} - {""})
    return "\n".join([*numpy, "import explorer as ex", *own_pages])


def _needs(every: list[Expression], names: dict[Expression, str]) -> list[str]:
    files = Counter(found.value.name for found in every if isinstance(found.value, DataFile))
    return [
        *(["Run it in the folder from which the data were loaded."] if files else []),
        *(
            f"{count} different files are called {quoted(name)}: give each its own path."
            for name, count in files.items()
            if count > 1
        ),
        *(
            f"First set {names[found]} to the {type(found.value).__name__} that the page was given."
            for found in every
            if found.is_given
        ),
    ]
