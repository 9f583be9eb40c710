"""The name of a data set in an address, such as `spectra.csv@3f9a12c4e1;layout=columns;derivative=1`.

It holds all that decides the numbers: the file, by a digest of its bytes, and how that is read and prepared.
"""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from urllib.parse import quote, unquote

from explorer.data.options import READING_OPTIONS
from explorer.sources.axis_names import NAMING_OPTIONS
from explorer.sources.preparation import SIMULATION_OPTIONS, STEPS
from explorer.stats.checks import InputError

CURVES, TABLE, MATRIX = "curves", "table", "matrix"
FORMS = {CURVES: "Curves", TABLE: "A table", MATRIX: "Dissimilarities"}
JOIN_OPTIONS = {
    "join": "A second table, whose rows describe the curves.",
    "join_ids": "The column of the joined table that names the curves.",
    "join_labels": "The column of the joined table that holds the classes, or none.",
}
# These are settings of the data page.
PREPARATION = (*SIMULATION_OPTIONS, "subjects", *STEPS, "clusters")
OPTIONS = ("form", *READING_OPTIONS, *JOIN_OPTIONS, *NAMING_OPTIONS, *PREPARATION, "flagged")
DIGEST_LENGTH = 12

_OWN = re.compile(rf"(.+)@([0-9a-f]{{{DIGEST_LENGTH}}}(?:-[0-9]{{1,3}})?)", re.DOTALL)


@dataclass(frozen=True)
class DataSet:
    """Without a `digest`, the name is that of a sample or of the simulation.

    Further data sets from one file, such as its other sheets, have -2, -3 and so on after the file's digest.
    """

    name: str
    digest: str = ""
    options: tuple[tuple[str, str], ...] = ()

    @classmethod
    def parse(cls, text: str) -> "DataSet":
        origin, *assignments = text.split(";")
        name, digest = own.groups() if (own := _OWN.fullmatch(origin)) else (origin, "")
        pairs = (assignment.partition("=") for assignment in assignments)
        return cls(unquote(name), digest).with_options({option: unquote(value) for option, _, value in pairs})

    def __str__(self) -> str:
        origin = _escaped(self.name) + (f"@{self.digest}" if self.digest else "")
        return ";".join([origin, *(f"{option}={_escaped(value)}" for option, value in self.options)])

    def option(self, name: str) -> str:
        return dict(self.options).get(name, "")

    def among(self, names: Iterable[str]) -> dict[str, str]:
        """Those of these options that are set."""
        return {name: value for name in names if (value := self.option(name))}

    def with_options(self, changes: Mapping[str, str]) -> "DataSet":
        """Empty text removes an option."""
        if unknown := changes.keys() - OPTIONS:
            raise InputError(f"A data set has no option {min(unknown)[:40]!r}.")
        if changes.get("form", "") not in ("", *FORMS):
            raise InputError(f"form must be one of {', '.join(FORMS)}.")
        if (text := changes.get("join")) and (";join=" in text or not DataSet.parse(text).digest):
            raise InputError("Only a table that you have loaded can be joined to curves.")
        merged = dict(self.options) | dict(changes)
        if merged.get("form") == CURVES:
            del merged["form"]
        options = {name: merged[name] for name in OPTIONS if merged.get(name)}
        return DataSet(self.name, self.digest, tuple(options.items()))

    @property
    def file_digest(self) -> str:
        return self.digest[:DIGEST_LENGTH]

    @property
    def unprepared(self) -> "DataSet":
        return self.with_options(dict.fromkeys(PREPARATION, ""))

    @property
    def unnamed(self) -> "DataSet":
        return self.with_options(dict.fromkeys(NAMING_OPTIONS, ""))

    @property
    def form(self) -> str:
        return self.option("form") or CURVES

    @property
    def is_prepared(self) -> bool:
        return bool(self.among(STEPS))

    @property
    def title(self) -> str:
        return self.name + ", prepared" * self.is_prepared + ", clustered" * bool(self.option("clusters"))

    @property
    def joined(self) -> "DataSet | None":
        return DataSet.parse(text) if (text := self.option("join")) else None

    @property
    def files(self) -> list["DataSet"]:
        """The visitor's data sets that this one is made of."""
        return [part for part in (self, self.joined) if part is not None and part.digest]


def _escaped(text: str) -> str:
    return re.sub(r"[%;]|\s$|^\s", lambda found: quote(found.group()), text)
