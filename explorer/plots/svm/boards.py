"""The figures around a classifier: its losses, margins, probabilities and cross-validation."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from explorer.plots import colors
from explorer.plots.figures import Axis, Board, Figure
from explorer.plots.layers import Band, Bars, Layer, Line, Points, Rules
from explorer.plots.registry import plots_of
from explorer.plots.svm.decisions import LOSS_COLORS, Scene, decision, row_keys
from explorer.stats.svm.classifier import Svm, SvmTuning
from explorer.stats.svm.machines import margin_loss
from explorer.stats.words import class_name

LAM_SPAN = (1e-6, 0.3)
MOST_COST_RATIO = 2  # to the least cost, or to the cost 1 of saying nothing
MARGINS = np.linspace(-2, 3, 101)


@plots_of(Svm)
def board(fit: Svm) -> Board:
    lower = [margins(fit)]
    if fit.tuning is not None and len(fit.tuning.lams) > 1:
        lower.append(validation({fit.loss: fit.tuning}, [fit.lam]))
    return Board([[boundary(fit, Scene(fit.sample))], lower], heights=(13, 8))


@plots_of(SvmTuning)
def tuning_board(tuning: SvmTuning) -> Board:
    return Board([[validation({tuning.loss: tuning}, [])]])


def boundary(fit: Svm, scene: Scene) -> Figure:
    figure = decision("boundary", "The decision function", fit, scene)
    hint = "click to add a point" * scene.editable
    return replace(figure, layers=[*row_keys(fit.sample), *figure.layers], hint=hint)


def margins(fit: Svm) -> Figure:
    edges = np.linspace(-2.1, 3.1, 27)
    counts = np.histogram(np.clip(fit.margins, -2, 3), edges)[0]
    layers = [
        Bars(edges, 2.5 * counts / counts.max(), color=colors.SKY, label="how many points"),
        Line(MARGINS, margin_loss(fit.loss, MARGINS), label=f"{fit.loss} loss"),
        Rules([0], color=colors.GREY, dash="dotted"),
    ]
    axes = Axis("margin yf(x)", (-2.1, 3.1)), Axis("cost", (0, 3.1))
    return Figure(
        "margins", "What each point costs", layers, axes[0], axes[1], note="a point below 0 is misclassified"
    )


def losses() -> Figure:
    layers: list[Layer] = [Line([-2, 0, 0, 3], [1, 1, 0, 0], width=1.5, dash="dashed", label="error")]
    for loss, color in LOSS_COLORS.items():
        layers.append(Line(MARGINS, margin_loss(loss, MARGINS), color=color, label=loss))
    return Figure(
        "losses", "The three costs", layers, Axis("margin yf(x)", (-2, 3)), Axis("cost", (-0.1, 3.1))
    )


def probabilities(fits: Mapping[str, Svm], scene: Scene) -> Figure:
    """Along a single column: the second class's chance, as each smooth loss gives it."""
    x, layers = scene.sides[0], []
    if scene.chances is not None:
        layers.append(Line(x, scene.chances[:, 1], width=2, dash="dashed", label="true"))
    for name, fit in fits.items():
        if fit.loss != "hinge":
            layers.append(Line(x, fit.predict_proba(scene.grid)[:, 1], color=LOSS_COLORS[name], label=name))
    y_axis = Axis(f"chance p of {class_name(scene.rows.classes[1].item())}", (0, 1))
    return Figure("chance", "The chance p(x), and its estimates", layers, scene.axes[0], y_axis)


def true_chances(scene: Scene) -> Figure:
    x, chances = scene.sides[0], np.asarray(scene.chances)
    contested = 1.0 * (chances.max(axis=1) < 0.5)
    layers: list[Layer] = [
        Line(x, column, color=color, label=f"class {number}")
        for number, (column, color) in enumerate(zip(chances.T, colors.CLASSES, strict=False), 1)
    ]
    layers.insert(0, Band(x, 0 * x, contested, color=colors.FAINT, alpha=0.6, label="no majority"))
    layers.append(Rules([0.5], vertical=False, color=colors.GREY, dash="dotted"))
    return Figure(
        "chance", "The true probabilities", layers, Axis("x", scene.limits[0]), Axis("probability", (0, 1))
    )


def validation(tunings: Mapping[str, SvmTuning], lams: list[float], error: float | None = None) -> Figure:
    """At each machine's best width. `error` is a single machine's at the first of `lams`."""
    layers: list[Layer] = []
    for (name, tuning), color in zip(tunings.items(), LOSS_COLORS.values(), strict=False):
        row = tuning.widths.index(tuning.width)
        layers += [
            Line(tuning.lams, tuning.losses[row], color=color, label=name + " loss" * (len(tunings) == 1)),
            Points([tuning.lam], [tuning.losses.min()], color=color, size=11),
        ]
        if len(tunings) == 1:
            layers.append(Line(tuning.lams, tuning.errors[row], width=1.5, dash="dashed", label="error rate"))
            here = ([], []) if error is None else (lams[:1], [error])
            layers.append(Points(*here, hollow=True, size=10))
    layers.append(Rules(lams, dash="solid", framed=False))
    title, note = "Five-fold cross-validation", "the dot marks the automatic λ"
    x_axis = Axis(
        "λ", (min(tuning.lams[-1], LAM_SPAN[0]) / 1.3, 1.3 * max(tuning.lams[0], LAM_SPAN[1])), log=True
    )
    title += ", at the best σ" * (len(tuning.widths) > 1)
    figure = Figure("validation", title, layers, x_axis, Axis("held-out cost"), note=note)
    # At a small λ the exponential loss explodes, which would flatten every valley.
    highest = MOST_COST_RATIO * max(1, *(each.losses.min() for each in tunings.values()))
    if figure.data_limits(1)[1] > highest:
        return replace(figure, y=replace(figure.y, limits=(0, highest)))
    return figure
