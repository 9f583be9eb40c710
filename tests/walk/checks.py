"""What must hold of a frame, and of two frames with the same link."""

from dataclasses import fields

import numpy as np

from explorer.app.export.script import script
from explorer.plots.captions import caption
from explorer.plots.layers import Bundle, Image, Line, Mesh
from explorer.stats.result_tables import column_texts
from tests.readable import assert_cites_known_works

MAY_HAVE_HOLES = Line, Bundle, Image, Mesh


def numbers_of(figure):
    """Each numeric field of each layer, with words that say which."""
    for place, layer in enumerate(figure.layers):
        for field in fields(layer):
            if (values := np.asarray(getattr(layer, field.name))).dtype.kind in "iuf":
                yield f"{figure.name}, layer {place} ({type(layer).__name__}.{field.name})", layer, values


def assert_no_nan(frame):
    for control in frame.controls:
        if control["kind"] == "slider":
            assert np.isfinite([control[key] for key in ("low", "value", "high")]).all(), control
            assert (0 if control["log"] else -np.inf) < control["low"] <= control["high"], control
    for figure in frame.board.figures:
        for where, layer, values in numbers_of(figure):
            holes = np.isnan(values)
            assert not np.isinf(values).any(), f"infinity in {where}"
            if holes.any() and not frame.work:  # until a job ends, NaN may keep a place
                assert isinstance(layer, MAY_HAVE_HOLES), f"NaN in {where}"
                assert not (holes.all() and layer.label), f"a legend for nothing but NaN in {where}"


def assert_exportable(model):
    """A study always has the columns `failure` and `theory`, although there may be neither."""
    for table in model.tables():
        empty = [
            header
            for header, entries in table.columns().items()
            if header not in ("failure", "theory") and not any(column_texts(entries[:5000]))
        ]
        assert not empty, f"{empty[:3]} in the table {table.title!r} are empty"
    assert_cites_known_works(model.method_description())
    compile(script(model), "the script", "exec")


def assert_same_picture(walked, fresh):
    assert (walked.failure, walked.answer) == (fresh.failure, fresh.answer), (
        f"stale answer: {walked.failure or walked.answer} against {fresh.failure or fresh.answer}"
    )
    assert (walked.formula, walked.caption) == (fresh.formula, fresh.caption), "stale formula or caption"
    for ours, theirs in zip(walked.board.figures, fresh.board.figures, strict=True):
        assert caption(ours) == caption(theirs), f"stale caption: {caption(ours)} against {caption(theirs)}"
        for (where, _, old), (_, _, new) in zip(numbers_of(ours), numbers_of(theirs), strict=True):
            # A fit that starts from the last one may differ, by less than the eye can see.
            unseen = 1e-4 * np.abs(np.nan_to_num(new)).max(initial=0)
            assert old.shape == new.shape, f"stale shape in {where}"
            assert np.allclose(old, new, rtol=0, atol=unseen, equal_nan=True), f"stale numbers in {where}"
