from typing import Any

from explorer.pages import Tab
from explorer.pages.overview.links import follow_up
from explorer.pages.overview.model import OverviewModel
from explorer.pages.waiting import status
from explorer.plots import overview
from explorer.plots.figures import Board, Link
from explorer.plots.text import rich
from explorer.reactive import Toggle, plain
from explorer.sources.subjects import calendar_hint
from explorer.stats.overview.check import Check
from explorer.stats.overview.first_look import CHECKS, FirstLook
from explorer.stats.overview.replicates import ReplicateHint
from explorer.stats.words import paragraph

NAMING_REPEATS = (
    "To name repeats, give them the same id in your file, "
    "or add a column that names the specimen and pick it under Subjects."
)


class FindingsTab(Tab[OverviewModel]):
    random_parts = "the shuffles and the folds"

    every_hint = Toggle(
        False,
        label="Show every check",
        doc="Replicates, timing and clusters otherwise get a figure only if there is a sign of them.",
    )

    @property
    def controls(self) -> tuple[str, ...]:
        if self.source.simulated:
            return "effect", "level", "data", "n", "seed"
        return "level", "data", "subjects", "every_hint"

    @property
    def look(self) -> FirstLook:
        """As far as it has come."""
        so_far = self.model.looking.value or FirstLook.begun(plain(self.source.curves))
        return so_far.at_level(self.model.level)

    def formula(self) -> str:
        return r"\Pr(\text{any finding}\mid\text{pure noise})\lesssim\text{risk}"

    def answer(self) -> str:
        """A visitor who meant to bring a file must not take a sample's findings for their own."""
        if self.source.simulated or self.source.is_own:
            return self.conclusion()
        return rich("{} These are sample data: drop a file to look at yours.", self.conclusion())

    def conclusion(self) -> str:
        look = self.look
        if not look.waiting:
            return rich("<b>{}</b> {}", *look.verdict())
        so_far = f"So far, {look.gist}." if look.findings else ""
        done = f"{len(CHECKS) - len(look.waiting)} of {len(CHECKS)} steps are done"
        return f"The first look {status(self.model.looking)}: {done}. {so_far}"

    def caption(self) -> str:
        return paragraph(super().caption(), self.look.part_sentence(), self.look.unshown_sentences())

    def hint(self) -> str:
        look = self.look
        return paragraph(
            NAMING_REPEATS * look.found.get(ReplicateHint.topic, False), calendar_hint(look.curves)
        )

    def board(self) -> Board:
        return overview.board(self.look, self.link, self.every_hint)

    def link(self, check: Check) -> Link | None:
        """No other page could draw these simulated curves again."""
        if self.source.simulated:
            return None
        page, settings = follow_up(check, self.look)
        address = self.model.address()
        carried = {name: address[name] for name in ("data", "subjects", "channel") if name in address}
        return Link(page, carried | {name: str(value) for name, value in settings.items()})

    def findings(self) -> list[FirstLook | None]:
        return [self.look if self.model.looking.done else None]

    def results(self) -> dict[str, Any]:
        look = self.model.looking.result.at_level(self.model.level)
        checks = {
            topic: {"found": look.found[topic], "sentence": look.sentences[topic]}
            for topic in plain(look).checks
        }
        return {"questions": look.questions, "findings": look.findings, "checks": checks}
