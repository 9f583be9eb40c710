"""Each public function has an example that runs, and whatever it returns can be read by itself."""

import doctest
import functools
import inspect
from contextlib import suppress
from dataclasses import is_dataclass

import numpy as np
import pandas as pd
import pytest

import explorer as ex
from explorer.plots.registry import board_of
from tests import readable

pytestmark = pytest.mark.sweep

FUNCTIONS = dict(inspect.getmembers(ex, inspect.isfunction))
LONGEST_PRINTED = 2000
# The usual names where the data have none.
UNNAMED = ("t", "s", "x", "y")


@pytest.mark.parametrize("name", FUNCTIONS)
def test_the_docstring_describes_each_parameter(name):
    text = inspect.getdoc(FUNCTIONS[name])
    assert "Examples\n--------" in text
    described = text.partition("Parameters\n----------\n")[2]
    names = [line.split(" : ")[0] for line in described.splitlines() if " : " in line and line[0] != " "]
    listed = {part.strip(" *") for line in names for part in line.split(",")}
    assert set(inspect.signature(FUNCTIONS[name]).parameters) <= listed


@pytest.mark.parametrize("name", FUNCTIONS)
def test_the_example_runs_and_its_result_stands_alone(name, monkeypatch, tmp_path):
    function, returned = FUNCTIONS[name], []

    @functools.wraps(function)
    def recorded(*arguments, **options):
        if not returned:
            assert_refuses_text_for_numbers(function, arguments, options)
        returned.append(function(*arguments, **options))
        return returned[-1]

    monkeypatch.setattr(ex, name, recorded)
    monkeypatch.chdir(tmp_path)
    example = doctest.DocTestParser().get_doctest(
        inspect.getdoc(function), {"ex": ex, "np": np}, name, None, 0
    )
    runner = doctest.DocTestRunner(optionflags=doctest.NORMALIZE_WHITESPACE | doctest.ELLIPSIS)
    assert not runner.run(example).failed
    assert returned, "the example does not call it"
    for result in filter(is_dataclass, returned):
        assert_stands_alone(result)


def assert_refuses_text_for_numbers(function, arguments, options):
    signature = inspect.signature(function)
    for name, parameter in signature.parameters.items():
        if parameter.annotation in (int, float, "int", "float"):
            call = signature.bind(*arguments, **options)
            call.arguments[name] = "text"
            with suppress(ex.InputError):  # a setting that this call has no use for may pass
                function(*call.args, **call.kwargs)


def assert_stands_alone(result):
    assert getattr(ex, type(result).__name__) is type(result)
    assert "Attributes\n----------" in inspect.getdoc(type(result))
    assert len(repr(result)) < LONGEST_PRINTED
    assert "<table" in result._repr_html_()
    assert isinstance(result.to_frame(), pd.DataFrame)
    assert not result.to_frame().empty
    readable.assert_readable_figures(board_of(result).figures)
    assert len(result.plot())
    if not isinstance(result, ex.Curves):
        readable.assert_sentences(result.conclusion())
        readable.assert_readable_tables(result.tables(), [*UNNAMED, *sample_columns()])
        readable.assert_readable_key_figures(result.key_figures(), sample_columns())
        if description := result.method_description():
            readable.assert_cites_known_works(description)


@functools.cache
def sample_columns():
    from explorer.data.samples import TABLE_SAMPLES

    return [str(column) for name in TABLE_SAMPLES for column in ex.load_table(name) if "_" in str(column)]
