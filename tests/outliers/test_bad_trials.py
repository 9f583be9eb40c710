"""A trial can be plainly bad for its subject, and yet ordinary among few subjects that differ."""

from dataclasses import replace

import numpy as np
import pytest

import explorer as ex
from tests.rkhs.outlier_samples import strides
from tests.sessions import open_session

BAD = 7


def with_spike():
    curves = strides(np.random.default_rng(0), 14, 6)
    values = curves.values.copy()
    values[BAD, 20:22] += 0.45
    return replace(curves, values=values)


def test_it_is_found_within_its_subject():
    between, within = (ex.outliers(with_spike(), within_subjects=own) for own in (False, True))
    assert not between.flagged[BAD]
    assert (within.within, within.ranking[0], within.flagged[BAD]) == ("subjects", BAD, True)
    assert within.odd_stretch(BAD).covers(within.curves.grid)[20]
    assert within.unusual(with_spike())[BAD]


def test_the_page_names_it_unasked_and_then_flags_it():
    session = open_session("outliers", with_spike())
    assert "Judged within subjects, <b>1 more</b> stands out" in session.frame().answer
    assert "1% level within subjects" in session.frame([{"within_subjects": "true"}]).answer
    assert session.model.results()["outliers"]["flagged"][BAD]


def test_clean_trials_are_flagged_at_about_the_level():
    studies = [strides(np.random.default_rng(seed), 14, 6) for seed in range(30)]
    assert np.mean([ex.outliers(curves, within_subjects=True).flagged for curves in studies]) < 0.02


def test_it_takes_repeated_trials():
    with pytest.raises(ex.InputError, match="two trials of each"):
        ex.outliers(ex.load_curves("growth"), within_subjects=True)
