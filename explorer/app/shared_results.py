"""In a lesson most visitors ask for the same things. What rests on nobody's own data is computed once."""

import pickle
from collections import OrderedDict, defaultdict
from collections.abc import Hashable
from functools import partial
from threading import Lock
from weakref import WeakSet

from explorer.pages import PageModel
from explorer.sources.data_choice import DataChoice
from explorer.sources.data_sets import DataSet
from explorer.stats.memo import compute_now
from explorer.ui.frame import Frame

MOST_BYTES = 100_000_000


class SharedResults:
    """Finished frames, and the stages that the open pages hold, which include their running jobs.

    It keeps frames as bytes, so that their size is known and no visitor's frame can change another's.
    """

    def __init__(self, most_bytes: int = MOST_BYTES) -> None:
        self._frames: OrderedDict[Hashable, bytes] = OrderedDict()  # the longest unused first
        self._models: defaultdict[type, WeakSet[PageModel]] = defaultdict(WeakSet)
        self._room, self._lock = most_bytes, Lock()

    def join(self, model: PageModel) -> None:
        with self._lock:
            self._models[type(model)].add(model)
        model.lenders = partial(self._lenders, model)

    def _lenders(self, model: PageModel) -> list[PageModel]:
        """A stage of someone's own data has read their name, so it never suits a model that may borrow."""
        if _names_own_data(model):
            return []
        with self._lock:
            return list(self._models[type(model)])

    def frame_for(self, model: PageModel) -> Frame | None:
        if _names_own_data(model):
            return None
        with self._lock:
            if (packed := self._frames.get(key := _key(model))) is None:
                return None
            self._frames.move_to_end(key)
        return pickle.loads(packed)

    def offer(self, model: PageModel, frame: Frame) -> None:
        if _names_own_data(model):
            return
        for figure in frame.board.figures:
            compute_now(figure, "spans")  # or the server would, for each visitor
        key, packed = _key(model), pickle.dumps(_results_only(frame))
        with self._lock:
            self._room += len(self._frames.pop(key, b"")) - len(packed)
            self._frames[key] = packed
            while self._room < 0:
                self._room += len(self._frames.popitem(last=False)[1])


def _key(model: PageModel) -> Hashable:
    return type(model), frozenset(model.chosen.items())


def _names_own_data(model: PageModel) -> bool:
    """The file that the server was started with is the whole room's."""
    settings = model.settings()
    texts = [text for name, text in model.chosen.items() if isinstance(settings[name], DataChoice)]
    digests = {file.digest for text in texts for file in DataSet.parse(text).files}
    listing = model.workspace.listing() if digests else {}
    return not all(digest in listing and listing[digest].is_common for digest in digests)


def _results_only(frame: Frame) -> Frame:
    """A choice of data lists the visitor's files, so it keeps only its place among the controls."""
    controls = [
        control | {"options": []} if control["kind"] == "data" else control for control in frame.controls
    ]
    return Frame(
        frame.question, frame.formula, frame.answer, frame.board, frame.caption, controls, frame.exports
    )
