"""One visitor's data sets, the settings that they last used on each page, and their report. All their tabs share it."""

import hashlib
import secrets
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, replace
from itertools import count
from pathlib import PurePath
from threading import RLock
from typing import Any
from weakref import WeakSet, WeakValueDictionary

from explorer.data.files import DataFile, below_shared_folder
from explorer.sources.data_sets import DIGEST_LENGTH, DataSet
from explorer.sources.report import Report
from explorer.stats.checks import InputError
from explorer.stats.curves import Curves

MOST_DATA_SETS = 50
# Files that have arrived and wait for an answer. One whose tab has closed is pushed out by later ones.
MOST_WAITING = 3
# What any data set is counted as, at least, so that the budget bounds their number too.
LEAST_BYTES = 100_000


class Absent(InputError):
    """The address names a file that is not in this workspace."""

    @classmethod
    def of(cls, data_set: DataSet, *, was_released: bool = False) -> "Absent":
        why = (
            "The server ran short of memory while you were away, and let go of it"
            if was_released
            else "The server does not have it: it has been restarted or the file removed, or the link is someone else's"
        )
        return cls(
            f"This address shows {data_set.name}. {why}. Drop that file on the page to go on as before, "
            "or choose other data."
        )


@dataclass(frozen=True)
class Kept:
    """`size` counts the bytes of the file and of its numbers. Released, a data set keeps only its options."""

    data_set: DataSet
    size: int
    summary: str
    is_released: bool = False
    is_common: bool = False  # the server was started with it, so it costs the visitor nothing
    opens_as_curves: bool = False  # although it is a table


@dataclass(frozen=True)
class Visit:
    """The settings of a page, with the whole name of the visitor's data set if it showed one."""

    page: str
    data_set: DataSet | None
    settings: Mapping[str, str]

    @property
    def place(self) -> tuple[str, str]:
        return self.page, self.data_set.digest if self.data_set else ""


class Workspace:
    """`share` is the most bytes that it may hold. `on_growth` is called when it has taken more.

    It keeps files as bytes. What is read from them lives only as long as an open page uses it.
    """

    def __init__(self, share: int | None = None, on_growth: Callable[[], None] = lambda: None) -> None:
        self._share, self._on_growth = share, on_growth
        self._lock = RLock()
        self._kept: dict[str, Kept] = {}
        self._origins: dict[str, Any] = {}  # a DataFile, Curves or a DataFrame; also of files that wait
        self._in_use: WeakValueDictionary[str, DataFile] = WeakValueDictionary()
        self._visits: dict[tuple[str, str], Visit] = {}  # the latest last
        self._to_resume: set[str] = set()
        self._report = Report()
        self._news = ""
        self._watchers: WeakSet[Any] = WeakSet()  # each has `workspace_changed()`

    def start_with(self, common: "Workspace") -> None:
        self._kept = {digest: replace(kept, is_common=True) for digest, kept in common._kept.items()}
        self._origins, self._in_use = dict(common._origins), common._in_use.copy()
        self._visits, self._to_resume = dict(common._visits), set(common._to_resume)
        self._report = common._report

    def share(self) -> int | None:
        return self._share

    def used(self) -> int:
        with self._lock:
            kept = [kept for kept in self._kept.values() if not (kept.is_released or kept.is_common)]
            waiting = [getattr(self._origins[digest], "size", 0) for digest in self._waiting()]
            return sum(max(size, LEAST_BYTES) for size in [*(one.size for one in kept), *waiting])

    def listing(self) -> dict[str, Kept]:
        """By digest, in the order of loading."""
        with self._lock:
            return dict(self._kept)

    def require(self, data_set: DataSet) -> None:
        if data_set.digest not in self._origins:
            raise Absent.of(data_set, was_released=data_set.digest in self._kept)

    def origin(self, data_set: DataSet) -> Any:
        with self._lock:
            self.require(data_set)
            if not isinstance(origin := self._origins[data_set.digest], DataFile):
                return origin
            return self._in_use.setdefault(data_set.digest, _unread(origin))

    def receive(self, origin: Any) -> DataSet:
        """Holds a file, Curves or a DataFrame until it is kept or discarded."""
        if is_file := isinstance(origin, DataFile):
            name, digest = origin.title, digest_of(origin)
        else:
            name = "Your curves" if isinstance(origin, Curves) else "Your table"
            digest = secrets.token_hex(DIGEST_LENGTH // 2)
        with self._lock:
            if digest not in self._origins:
                for stale in self._waiting()[: 1 - MOST_WAITING]:
                    del self._origins[stale]
                self.require_room(name, origin.size if is_file else 0)
                self._origins[digest] = _unread(origin) if is_file else origin
            known = self._kept.get(digest)
            free = _free_name(name, [kept.data_set for kept in self._kept.values()]) if is_file else name
            data_set = known.data_set if known else DataSet(free, digest)
        self._on_growth()
        return data_set

    def another_of(self, data_set: DataSet, name: str, coming: Iterable[DataSet] = ()) -> DataSet:
        """The same file and options, under a digest and a name that are free, here and among those `coming`."""
        with self._lock:
            present = [*(kept.data_set for kept in self._kept.values()), *coming]
            digests = (f"{data_set.file_digest}-{number}" for number in count(2))
            digest = next(free for free in digests if all(one.digest != free for one in present))
            return replace(data_set, name=_free_name(name, present), digest=digest)

    def require_room(self, name: str, size: int) -> None:
        """Files that wait for an answer give way."""
        with self._lock:
            if self._share is None or self.used() + size <= self._share:
                return
            for digest in self._waiting():
                del self._origins[digest]
            if (used := self.used()) + size > self._share:
                raise InputError(self._no_room(name, size, used))

    def _no_room(self, name: str, size: int, used: int) -> str:
        advice = f", of which you use {used / 1e6:,.0f} MB: remove a data set" * (used > 1e6)
        share = (self._share or 0) / 1e6
        return f"{name} takes {size / 1e6:,.0f} MB, and this server's limit for a visitor is {share:,.0f} MB{advice}."

    def keep(self, *newcomers: Kept, origins: Mapping[str, DataFile] = {}) -> None:
        """Adds all of these data sets, or none. One that is here already gets the new options.

        `origins` has the files of those that were not received.
        """
        with self._lock:
            before, held = self._kept, self._origins
            for kept in newcomers:
                if kept.data_set.digest not in origins:
                    self.require(kept.data_set)  # it may have been pushed out meanwhile
            self._origins = {digest: _unread(file) for digest, file in origins.items()} | held
            for kept in newcomers:
                known = before.get(kept.data_set.digest)
                is_common = known is not None and known.is_common
                self._kept = self._kept | {kept.data_set.digest: replace(kept, is_common=is_common)}
            used, is_crowded = self.used(), len(self._kept) > MOST_DATA_SETS
            if is_crowded or (self._share is not None and used > self._share):
                self._kept, self._origins, size = before, held, sum(kept.size for kept in newcomers)
                if is_crowded:
                    raise InputError(f"The limit is {MOST_DATA_SETS} data sets: remove one.")
                raise InputError(self._no_room(newcomers[0].data_set.name, size, used - size))
        self._on_growth()
        self._changed()

    def amend(self, digest: str, options: Mapping[str, str]) -> None:
        with self._lock:
            if (kept := self._kept.get(digest)) is not None:
                self._kept[digest] = replace(kept, data_set=kept.data_set.with_options(options))
        self._changed()

    def discard(self, digest: str) -> None:
        """Forgets a file that was not kept."""
        with self._lock:
            if digest in self._waiting():
                del self._origins[digest]

    def remove(self, digest: str) -> None:
        with self._lock:
            for kept in self._kept.values():
                if (table := kept.data_set.joined) is not None and table.digest == digest:
                    raise InputError(
                        f"{table.name} is joined to {kept.data_set.name}: take it off there first."
                    )
            if numbers := self._report.numbers_using(digest):
                raise InputError(
                    f"The report needs these data for {'analyses' if numbers[1:] else 'analysis'} "
                    f"{', '.join(map(str, numbers))}: remove {'those' if numbers[1:] else 'that'} from it first."
                )
            self._kept.pop(digest, None)
            self._origins.pop(digest, None)
            self._visits = {place: visit for place, visit in self._visits.items() if place[1] != digest}
        self._changed()

    def release(self) -> None:
        """Lets go of the visitor's files, to make room for another's."""
        with self._lock:
            own = {digest: kept for digest, kept in self._kept.items() if not kept.is_common}
            self._origins = {
                digest: origin
                for digest, origin in self._origins.items()
                if digest in self._kept.keys() - own
            }
            self._kept |= {digest: replace(kept, is_released=True) for digest, kept in own.items()}
            if own:
                self._news = (
                    "The server ran short of memory while you were away, and let go of "
                    f"{', '.join(kept.data_set.name for kept in own.values())}. "
                    "Load a file again, and its options and preparation come back."
                )
        self._changed()

    def take_news(self) -> str:
        news, self._news = self._news, ""
        return news

    def note(self, visit: Visit) -> None:
        with self._lock:
            if visit.data_set is None or visit.data_set.digest in self._kept:
                self._visits.pop(visit.place, None)
                self._visits[visit.place] = visit
                self._to_resume.discard(visit.page)

    def visits(self) -> list[Visit]:
        """The latest last."""
        with self._lock:
            return list(self._visits.values())

    def resume(self, visits: Iterable[Visit]) -> None:
        """The pages of a project open as they were saved, even on a sample."""
        with self._lock:
            for visit in visits:
                self.note(visit)
                self._to_resume.add(visit.page)

    def is_to_resume(self, page: str) -> bool:
        return page in self._to_resume and any(visit.page == page for visit in self.visits())

    def report(self) -> Report:
        return self._report

    def edit_report(self, edit: Callable[[Report], Report]) -> Report:
        """Under the lock, so that no other tab's edit is lost."""
        with self._lock:
            self._report = edit(self._report)
            return self._report

    def _waiting(self) -> list[str]:
        here = {digest for digest, kept in self._kept.items() if not kept.is_released}
        return [digest for digest in self._origins if digest not in here]

    def _changed(self) -> None:
        with self._lock:
            watchers = list(self._watchers)
        for watcher in watchers:
            watcher.workspace_changed()

    def watch(self, watcher: Any) -> None:
        with self._lock:
            self._watchers.add(watcher)

    def is_watched(self) -> bool:
        return bool(self._watchers)


def _free_name(name: str, present: Iterable[DataSet]) -> str:
    taken, path = {data_set.name for data_set in present}, PurePath(name)
    numbered = (f"{path.stem} ({number}){path.suffix}" for number in count(2))
    return name if name not in taken else next(other for other in numbered if other not in taken)


def digest_of(file: DataFile) -> str:
    """A file's own name plays no part. Those of several files do, since they name the curves."""
    digest = hashlib.sha256(file.content)
    named = zip(names_within(file), file.parts, strict=True)
    for name, part in sorted(named, key=lambda pair: pair[0]):
        digest.update(f"{name}\0{len(part.content)}\0".encode())
        digest.update(part.content)
    return digest.hexdigest()[:DIGEST_LENGTH]


def names_within(file: DataFile) -> list[str]:
    """Of its parts, from the deepest folder that holds them all."""
    return below_shared_folder([PurePath(part.name).parts for part in file.parts])


def _unread(file: DataFile) -> DataFile:
    """The same bytes, without what the reader remembers about them."""
    return replace(file, parts=tuple(map(_unread, file.parts)))
