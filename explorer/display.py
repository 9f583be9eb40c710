"""The two public functions that show something. They load the UI libraries only when they are called."""

from importlib import import_module
from typing import Any


def plot(result: object) -> Any:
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
    return import_module("explorer.plots.static").plot(result)


def dashboard(page: str | type, data: Any = None, **settings: Any) -> Any:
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
    return import_module("explorer.app.notebook").dashboard(page, data, settings)
