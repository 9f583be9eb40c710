"""Functional data analysis and kernel methods. Importing this loads no UI library."""

import typing as _typing
from importlib import import_module as _import_module
from types import ModuleType as _ModuleType
from typing import Any as _Any

from explorer.data.api import *  # noqa: F403
from explorer.stats.alignment.api import *  # noqa: F403
from explorer.stats.api import *  # noqa: F403
from explorer.stats.clusters.api import *  # noqa: F403
from explorer.stats.covariance.api import *  # noqa: F403
from explorer.stats.depth.api import *  # noqa: F403
from explorer.stats.distances.api import *  # noqa: F403
from explorer.stats.effects.api import *  # noqa: F403
from explorer.stats.hdlss.api import *  # noqa: F403
from explorer.stats.lasso.api import *  # noqa: F403
from explorer.stats.overview.api import *  # noqa: F403
from explorer.stats.prediction.api import *  # noqa: F403
from explorer.stats.preparation.api import *  # noqa: F403
from explorer.stats.regularisation.api import *  # noqa: F403
from explorer.stats.rkhs.api import *  # noqa: F403
from explorer.stats.studies.api import *  # noqa: F403
from explorer.stats.svm.api import *  # noqa: F403
from explorer.stats.trajectories.api import *  # noqa: F403
from explorer.version import __version__ as __version__


def plot(result: object) -> _Any:
    """Draw a result, or curves, as its page does.

    Parameters
    ----------
    result : Result or Curves
        What any function of the library returns. `result.plot()` does the same.

    Returns
    -------
    holoviews.Layout
        A plot for each figure. It shows itself in a notebook, and `holoviews.save` writes it to a file.

    Examples
    --------
    >>> plots = ex.plot(ex.fpca(ex.load_curves("growth")))
    >>> type(plots).__name__
    'Layout'
    """
    return _import_module("explorer.plots.static").plot(result)


def dashboard(page: str | type, data: _Any = None, **settings: _Any) -> _Any:
    """Open a live page in a notebook, or in a Panel app of your own.

    In VS Code and Colab it needs `jupyter_bokeh`, which the extra `fda-explorer[notebook]` installs.

    Parameters
    ----------
    page : str or type
        A page's name, as in its address, or a subclass of `explorer.pages.PageModel`.
    data : Curves, DataFrame, Path or str, optional
        The data, a file, or a sample's name. By default, the page's own example.
    **settings : optional
        The page's settings, under the names that `fda-explorer list` prints.

    Returns
    -------
    panel.viewable.Viewable
        Its `model` holds the settings and the results, `controls` is the side panel, and `board` has the answer
        and the figures.

    Examples
    --------
    >>> page = ex.dashboard("fpca", "growth", k=3)
    >>> page.model.k = 1
    >>> round(float(page.model.results()["share"]), 2)
    0.81
    """
    return _import_module("explorer.app.notebook").dashboard(page, data, settings)


# Type checkers follow the imports above to each chapter's own list, but could not read this one.
if not _typing.TYPE_CHECKING:
    __all__ = sorted(
        name
        for name, thing in globals().items()
        if not name.startswith("_") and (name == "kernels" or not isinstance(thing, _ModuleType))
    )
