from functools import partial

from explorer.pages import PageModel, tab_choice
from explorer.reactive import Integer, Job, Number, background, ex, stage
from explorer.sources.classes import GroupSource
from explorer.stats.covariance.permutation import PointwiseTest
from explorer.stats.curves import Curves

LARGEST_EFFECT = 2.5
FIRST_PERMUTATIONS = 99


class GroupsModel(PageModel):
    question = "Where do the groups differ?"
    title = "Groups"
    chapter = "Analyse your curves"
    position = 4

    source = GroupSource(
        simulation=lambda model: model.simulation(),
        default_kernel="matern",
        default_n=40,
        fewest_curves=10,
        finest_real=5000,
    )
    view = tab_choice(
        "The tests on these curves, or how often they err on simulated groups that do not differ.",
        label="View",
    )
    effect = Number(
        1.3,
        (0, LARGEST_EFFECT),
        step=0.05,
        label="True difference",
        doc="The height of a bump, in standard deviations.",
    )
    width = Number(
        0.4,
        (0.05, 0.8),
        step=0.01,
        share_of="the range of t",
        label="Width of the bump",
        doc="As a share of the range.",
    )
    level = Number(
        0.05,
        (0.005, 0.25),
        log=True,
        label="Level",
        doc="The accepted chance of any false alarm along the curve.",
    )
    permutations = Integer(
        999, (199, 99_999), log=True, label="Permutations", doc="How often the labels are shuffled."
    )

    def simulation(self) -> Curves:
        return ex.with_bump(self.source.paths, effect=self.effect, groups=self.source.k, width=self.width)

    @stage
    def test(self, first_look: bool) -> Job[PointwiseTest]:
        permutations = FIRST_PERMUTATIONS if first_look else self.permutations
        work = partial(
            ex.pointwise_test, self.source.curves, permutations=permutations, seed=self.source.seed
        )
        return background(work, when=not first_look)

    @property
    def fit(self) -> PointwiseTest:
        """While the test runs, a first look stands in for it, so that the plots follow a slider."""
        return self.test(False).value or self.test(True).result
