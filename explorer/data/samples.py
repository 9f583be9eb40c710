"""The real data sets in `sample_data/`, whose SOURCES.md gives their origin and terms."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cache
from typing import Any

from explorer.data.bundled import bundled
from explorer.data.reader import read_curves, read_table
from explorer.stats.checks import InputError
from explorer.stats.curves import Curves


@dataclass(frozen=True)
class Sample:
    title: str
    t_name: str
    value_name: str
    credit: str
    story: str
    channels: Mapping[str, str] | None = None  # where the file has several columns of values: what each holds
    # A table with more columns for `info`, and the same ids in the same order.
    described_in: str | None = None


CURVE_SAMPLES = {
    "growth": Sample(
        "Children's growth",
        "age (years)",
        "height (cm)",
        "Tuddenham and Snyder (1954)",
        "Berkeley children, measured from age 1 to 18. The first derivative shows the girls' earlier growth spurt.",
    ),
    "tecator": Sample(
        "Meat spectra",
        "wavelength (nm)",
        "absorbance",
        "Tecator AB, Infratec analyser",
        "Near-infrared spectra of chopped meat with high or low fat. The classes part once derivatives remove the baseline.",
        described_in="tecator_contents",
    ),
    "phoneme": Sample(
        "Speech sounds",
        "frequency index",
        "log-periodogram",
        "TIMIT; Hastie et al. (1995)",
        "Spectra of five spoken sounds. Each is noisy, so smoothing helps; aa and ao are the hardest to tell apart.",
    ),
    "canadian_temperature": Sample(
        "Canadian temperature",
        "day of the year",
        "temperature (°C)",
        "Ramsay and Silverman (2005)",
        "Daily mean temperature, 1960–1994, at weather stations in four regions. They differ most in winter.",
    ),
    "dti_corpus_callosum": Sample(
        "Brain tract scans",
        "position on the tract",
        "fractional anisotropy",
        "Johns Hopkins University and the Kennedy-Krieger Institute",
        "Diffusion scans along the corpus callosum. People with multiple sclerosis have lower values than controls.",
    ),
    "cortical_outline": Sample(
        "Cortex outlines",
        "angle (degrees)",
        "radius",
        "Brignell et al. (2010)",
        "The cortex's outline in people with schizophrenia and in controls: far more points than people.",
    ),
    "gasoline": Sample(
        "Petrol spectra",
        "wavelength (nm)",
        "log(1/R)",
        "Kalivas (1997)",
        "Near-infrared spectra of petrol, each with its octane number.",
    ),
    "mayonnaise": Sample(
        "Mayonnaise spectra",
        "wavelength (nm)",
        "absorbance",
        "Indahl et al. (1999)",
        "Near-infrared spectra of mayonnaise made with six oils. Each sample was scanned three times.",
    ),
    "walking_force": Sample(
        "Walking force",
        "stance (%)",
        "vertical force",
        "Pataky et al. (2008)",
        "The force on the ground during a step. Ten people walked at three speeds, six times at each.",
    ),
    "dti_visits": Sample(
        "Brain tracts, all visits",
        "position on the tract",
        "fractional anisotropy",
        "Johns Hopkins University and the Kennedy-Krieger Institute",
        "Diffusion scans along the corpus callosum. Controls came once, and people with multiple sclerosis several times.",
    ),
    "gait": Sample(
        "Hip and knee in walking",
        "share of the cycle",
        "hip angle (degrees)",
        "Ramsay and Silverman (2005)",
        "The angles of children's hips and knees over one cycle of walking, which ends where it began.",
        channels={"hip": "hip angle (degrees)", "knee": "knee angle (degrees)"},
    ),
    "cd4": Sample(
        "CD4 counts",
        "time since seroconversion (months)",
        "CD4 count",
        "Goldsmith et al. (2013)",
        "Counts of immune cells around infection with HIV. Each person was seen 1 to 11 times, at times of their own.",
    ),
    "pinch": Sample(
        "Pinch force",
        "time (s)",
        "force (N)",
        "Ramsay and Silverman (2005)",
        "The force of brief pinches between thumb and finger. The peaks come at different times.",
    ),
}


def load_curves(name: str) -> Curves:
    """Load a built-in sample of curves.

    Parameters
    ----------
    name : str
        Such as "growth"; `fda-explorer list` names them all.

    Returns
    -------
    Curves

    Examples
    --------
    >>> ex.load_curves("growth")
    <Curves: 93 × 31 on [1, 18], 2 classes>
    """
    if name not in CURVE_SAMPLES:
        raise InputError(f"There is no sample {name!r}; the samples are {', '.join(CURVE_SAMPLES)}.")
    return _read_sample(name)


@cache
def _read_sample(name: str) -> Curves:
    sample = CURVE_SAMPLES[name]
    curves = read_curves(
        bundled("sample_data") / f"{name}.csv", separator="comma", value_name=sample.channels
    )
    more = {} if sample.described_in is None else dict(load_table(sample.described_in).drop(columns="id"))
    return replace(curves, t_name=sample.t_name, value_name=sample.value_name, info={**curves.info, **more})


@dataclass(frozen=True)
class TableSample:
    title: str
    credit: str


TABLE_SAMPLES = {
    "mcycle": TableSample("Crash test", "Silverman (1985)"),
    "wesdr": TableSample("Retinopathy", "Klein et al. (1988)"),
    "lake_acidity": TableSample("Lake acidity", "US EPA Eastern Lake Survey (1984)"),
    "winter_temperature": TableSample("World winter temperature", "Jones and Wigley's station records"),
    "colorado_winter": TableSample("Colorado winters", "US station records, compiled by Doug Nychka"),
    "electricity": TableSample(
        "Electricity demand", "Australian Energy Market Operator; Bureau of Meteorology"
    ),
    "iris": TableSample("Iris flowers", "Anderson (1935); Fisher (1936)"),
    "tecator_contents": TableSample("Meat contents", "Tecator AB"),
    "coastline": TableSample("Coastlines", "Natural Earth"),
}


def load_table(name: str) -> Any:
    """Load a built-in table.

    Parameters
    ----------
    name : str
        Such as "mcycle"; `fda-explorer list` names them all.

    Returns
    -------
    pandas.DataFrame

    Examples
    --------
    >>> ex.load_table("iris").shape
    (150, 5)
    """
    if name not in TABLE_SAMPLES and name not in CURVE_SAMPLES:
        raise InputError(f"There is no table {name!r}; the tables are {', '.join(TABLE_SAMPLES)}.")
    return read_table(bundled("sample_data") / f"{name}.csv", separator="comma")
