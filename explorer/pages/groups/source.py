from typing import Any

from explorer.sources.classes import GroupSource
from explorer.stats.curves import Curves


class OptionalGroupSource(GroupSource):
    """While the classes play no part in the analysis, the curves need none, and none is left out for its class."""

    compares_classes: Any = True  # it may be a function of the model

    @property
    def whole(self) -> Curves:  # type: ignore[override]
        return super().whole if self.option("compares_classes") else self.real_curves
