from functools import partial

from explorer.pages import PageModel, tab_choice
from explorer.reactive import Choice, Integer, Job, Toggle, background, ex, stage
from explorer.sources.cases import CaseSource
from explorer.stats.hdlss.cases import Cases
from explorer.stats.hdlss.ica import IndependentComponents
from explorer.stats.hdlss.ica_examples import PlantedHumps
from explorer.stats.hdlss.sphering import default_components

LEAST_KURTOSIS = "least-kurtosis"
MOST_COMPONENTS = 50
MOST_OPERATIONS_AT_ONCE = 1.4e6


class IcaModel(PageModel):
    question = "Can ICA find classes without seeing their labels?"
    title = "ICA"
    chapter = "High dimensions"
    position = 3

    source = CaseSource(fitted=lambda model: model.cases)
    example = Choice(
        "slanted",
        {"slanted": "Slanted clouds", "split-x": "Split X", "planted": "Two humps in 10 dimensions"},
        label="Example",
        doc="Two samples in the plane, and one with outliers in which a single direction is not Gaussian.",
    )
    n = Integer(200, (40, 1000), log=True, label="Cases n", doc="Half are in each class.")
    outliers = Integer(6, (0, 10), label="Outliers", doc="How many cases are moved far away.")
    view = tab_choice("What the directions show, or how far they can be trusted.", label="View")
    n_components = Integer(
        lambda model: default_components(model.cases),
        lambda model: (1, min(model.cases.span.rank, MOST_COMPONENTS)),
        reset_by=("data", "example"),
        label="Components kept",
        doc="The search is among this many principal components. With fewer, it is harder to isolate one case.",
    )
    contrast = Choice(
        "kurtosis",
        {
            "kurtosis": "Largest |kurtosis|",
            "tanh": "tanh",
            "gauss": "Gaussian",
            LEAST_KURTOSIS: "Least kurtosis",
        },
        label="Contrast",
        doc="FastICA's three measures of non-Gaussianity; or direct minimisation of the kurtosis, which seeks two humps.",
    )
    search = Choice(
        "sequential",
        {"sequential": "Sequential", "simultaneous": "Simultaneous"},
        label="Search",
        doc="One direction after another, or all at once.",
    )
    start = Choice(
        "random",
        {"random": "Random", "pca": "Principal components"},
        label="Start",
        doc="Where the search begins.",
    )
    sphere = Toggle(
        False,
        label="Project on the sphere",
        doc="Moves every case to the same distance from the centre first, which pulls outliers in.",
    )
    sort = Toggle(False, label="Sort by kurtosis", doc="Lowest first, instead of in the order found.")
    stabilise = Toggle(
        True,
        label="Break cycles",
        doc="Restarts or damps an iteration that oscillates. Off, it is plain FastICA.",
    )
    starts = Integer(50, (2, 300), log=True, label="Starts", doc="Random starts for each direction.")
    trim = Toggle(
        True,
        label="Set outliers aside",
        doc="Leaves far cases out of the search, since one of them hides any humps from the kurtosis.",
    )

    @property
    def in_plane(self) -> bool:
        return self.source.simulated and self.example != "planted"

    @property
    def minimises(self) -> bool:
        return self.contrast == LEAST_KURTOSIS

    @stage
    def planted(self) -> PlantedHumps:
        return ex.planted_humps(n=self.n, outliers=self.outliers, seed=self.source.seed)

    @stage
    def cases(self) -> Cases:
        if not self.in_plane:
            return self.planted.cases if self.source.simulated else self.source.whole
        simulate = ex.slanted_clouds if self.example == "slanted" else ex.split_x
        return simulate(n=self.n, seed=self.source.seed)

    @stage
    def components(self) -> Job[IndependentComponents]:
        n_components = None if self.in_plane else self.n_components
        shared = {"n_components": n_components, "sphere": self.sphere, "seed": self.source.seed}
        if self.minimises:
            runs = self.starts
            work = partial(ex.minimise_kurtosis, self.cases, starts=self.starts, trim=self.trim, **shared)
        else:
            runs = 10 if self.search == "sequential" else 30
            options = {
                name: getattr(self, name) for name in ("contrast", "search", "start", "sort", "stabilise")
            }
            work = partial(ex.ica, self.cases, **options, **shared)
        is_large = (
            n_components is not None and runs * self.cases.n * n_components**2 > MOST_OPERATIONS_AT_ONCE
        )
        return background(work, when=is_large)

    @property
    def fit(self) -> IndependentComponents | None:
        """On a live page it is None while a long search runs."""
        return self.components.value
