"""The setting that picks a page's data, or its second data set."""

from collections.abc import Mapping
from contextlib import suppress
from os import PathLike
from typing import Any

from explorer.data.files import DataFile
from explorer.data.samples import CURVE_SAMPLES
from explorer.reactive import NONE, Choice
from explorer.reactive.choices import Options
from explorer.sources.data_sets import CURVES, FORMS, DataSet
from explorer.sources.loading import is_object
from explorer.stats.checks import InputError

SIMULATED = "simulated"


class DataChoice(Choice):
    """One of the `built_in` options, or a data set of the workspace, by the text of a DataSet.

    A program may also give Curves, a DataFrame or a file, which join the workspace. `forms` are those that suit.
    """

    def __init__(self, default: Any, built_in: Options, *, forms: Any, **common: Any) -> None:
        super().__init__(default, built_in, **common)
        self.forms_rule, self.goes_by_name = forms, False

    def forms(self, model: Any) -> tuple[str, ...]:
        return self.evaluate(self.forms_rule, model)

    def data_set(self, model: Any) -> DataSet | None:
        """None for a built-in option."""
        text = self.value(model)
        return DataSet.parse(text) if "@" in text or ";" in text else None

    def options(self, model: Any) -> Mapping[str, str]:
        """The present data set comes under the setting's own text, which lacks what other settings add."""
        present = self.data_set(model)
        whole = present
        with suppress(InputError):
            whole = model.source.shown if present and self.name == "data" else present
        own = {
            str(present if kept.data_set == whole else kept.data_set): self._title(model, kept.data_set)
            + " (let go)" * kept.is_released
            for kept in model.workspace.listing().values()
        }
        if present is not None and str(present) not in own:
            is_known = any(DataSet.parse(text).digest == present.digest for text in own)
            remark = ", as in this address" if is_known else " (not here)" * bool(present.digest)
            own = {str(present): present.title + remark} | own
        built_in = dict(super().options(model))
        return built_in | own if NONE in built_in else own | built_in

    def _title(self, model: Any, data_set: DataSet) -> str:
        suits = data_set.form in self.forms(model)
        return data_set.title if suits else f"{data_set.title} ({FORMS[data_set.form].lower()})"

    def confined(self, model: Any, value: Any) -> Any:
        return value  # without a look at the workspace, whose other data sets must not make stages stale

    def checked(self, model: Any, value: Any) -> Any:
        if (text := str(value)) in super().options(model):
            return text
        data_set = DataSet.parse(text)
        is_prepared_sample = data_set.options and data_set.name in (*CURVE_SAMPLES, SIMULATED)
        if not (data_set.digest or (is_prepared_sample and data_set.form == CURVES)):
            raise self.refusal(model, value)
        return str(data_set)

    def names_a_file(self, value: Any) -> bool:
        """Text for `data` never does, since an app may have taken it from an address."""
        if isinstance(value, str):
            return self.name != "data" and value.strip() not in ("", NONE) and not _is_data_set(value)
        return isinstance(value, DataFile | PathLike | list | tuple) or is_object(value)

    def __set__(self, model: Any, value: Any) -> None:
        if model is not None and not model.announcing and (self.names_a_file(value) or _has_options(value)):
            return model.configure({self.name: value})
        return super().__set__(model, value)

    def control(self, model: Any) -> dict[str, Any]:
        return super().control(model) | {"kind": "data"}


def second_data(form: str, **common: Any) -> DataChoice:
    return DataChoice(NONE, {NONE: "None"}, forms=(form,), **common)


def _is_data_set(text: str) -> bool:
    try:
        return bool(DataSet.parse(text).digest)
    except InputError:
        return False


def _has_options(value: Any) -> bool:
    return isinstance(value, str) and ";" in value
