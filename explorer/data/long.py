"""Curves in a long table: a row for each value, with its curve's id and its t."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from itertools import combinations

import numpy as np

from explorer.data.cells import as_slice, factorize, has_fractions
from explorer.data.channel_names import is_uncertainty
from explorer.data.draft import Draft
from explorer.data.edges import times_in
from explorer.data.moments import Scale
from explorer.data.names import is_plain
from explorer.data.notation import NO_NUMBER, folded
from explorer.data.options import FIRST_VISIT, HEADINGS, NONE, RANGE, Choices
from explorer.data.outline import SAMPLE_ROWS, Outline, lines_text
from explorer.data.pairing import require_channels
from explorer.data.roles import merge_spellings
from explorer.data.table_trials import Recordings, is_to_stretch, stretch
from explorer.stats.checks import Array
from explorer.stats.column_names import counts_trials, name_words
from explorer.stats.naming import own_start_name
from explorer.stats.own_start import since_first_visit
from explorer.stats.resampling import trial_numbers

MEASURABLE = {"angle", "depth", "distance", "position", "frequency", "shift"}
MOST_REPEATED = 0.2  # of the readings, or of the curves if the ids are a guess; more suggest other ids
IN_ORDER = 0.75  # the steps one way less those the other way, as a share of all


def curves_in_long_table(draft: Draft) -> None:
    outline, choices, rows = draft.outline, draft.choices, draft.outline.body
    ids, times, columns = _find_roles(outline, choices)
    draft.columns, draft.times, draft.grid_is_given = np.array(columns), [times], True
    if len(columns) > 1:
        draft.channels = [outline.titles[at] for at in columns]
    elif outline.names[columns[0]] and outline.role(columns[0]) != "values":
        draft.value_name = outline.names[columns[0]]
    scale, key = times_in(outline, times, choices.dates, in_sequence=False), _id_codes(draft, rows, ids)
    t, measured = scale.points, outline.cells.measurements(rows, draft.columns)
    if (unplaced := (key < 0) | ~np.isfinite(t)).any():
        if (lost := unplaced & (~np.isnan(measured).all(axis=1) | unplaced.all())).any():
            cause = f"There is a value but no id or no t in {lines_text(rows[lost])}."
            raise outline.question(cause, "ids" if (key[lost] < 0).any() else "times")
        draft.left_out.append(f"Left out for having no value, and no id or t: {lines_text(rows[unplaced])}.")
        rows, t, measured, key = (
            rows[~unplaced],
            t[~unplaced],
            measured[~unplaced],
            factorize(key[~unplaced])[0],
        )
    others = [at for at in outline.columns.tolist() if at not in (ids, times, *columns)]
    beside = {at: _codes(draft, rows, at, choices.spelling) for at in others}
    parting = [at for at in others if not _measures(outline, at) or choices.labels == outline.titles[at]]
    whose = key
    if choices.channel_column:
        channel = beside[outline.find("channels", choices.channel_column)]
        key = _parted(key, [channel])
    if len(columns) > 1:  # each further channel's readings go below the first's, as curves of their own
        key = (key + (key.max() + 1) * np.arange(len(columns))[:, None]).ravel()
    t, y = _for_each(columns, t), measured.T.ravel()
    every_curve, earlier, again = _tell_apart(key, t, y, [_for_each(columns, beside[at]) for at in parting])
    most = MOST_REPEATED * (len(y) if outline.role(ids) == "ids" else every_curve.max())
    if not choices.ids and len(differ := again[y[earlier] != y[again]]) > most:
        found = f"Some curves have two values at one t, as in {lines_text(rows[differ[:1] % len(rows)])}."
        raise outline.question(f"{found} If {outline.titles[ids]} holds the ids, those are averaged.", "ids")
    if len(again):
        y = (y + np.bincount(earlier, y[again], len(y))) / (1 + np.bincount(earlier, None, len(y)))
        lines = lines_text(rows[np.unique(again % len(rows))])
        y[again], counted = np.nan, f"{len(again):,} of {len(y):,} readings ({lines})"
        draft.left_out.append(f"Averaged with an earlier one of the same curve at the same t: {counted}.")
    seen, counters = ~np.isnan(y), [beside[at] for at in parting if counts_trials(outline.names[at])]

    def whole(curves: Array) -> Array:
        """One code for all the channels of a curve, which share its start and its end."""
        own = curves[: len(rows)]
        return _for_each(columns, _across_channels(own, channel, whose) if choices.channel_column else own)

    # On a clock that runs on from trial to trial no t comes twice, so the trials have not been told apart yet.
    trials = [_for_each(columns, codes) for codes in counters if _varies(codes, every_curve[: len(rows)])]
    by_trial = _parted(every_curve, trials)
    recordings = Recordings(whole(by_trial), t, scale.name, numbered=bool(trials))
    # Empty values are gaps within a trial, unless they pad all the trials to one length.
    if is_padded := not (seen.all() or recordings.differ()):
        recordings = Recordings(recordings.trial[seen], t[seen], scale.name, numbered=bool(trials))
    if is_stretched := is_to_stretch(draft, recordings):
        every_curve = by_trial
    _describe(draft, rows, every_curve[: len(rows)], ids, beside)
    n = (int(every_curve[: len(rows)].max(initial=-1)) + 1) * len(columns)
    draft.choices = replace(choices, ids=outline.titles[ids])
    if is_stretched:
        recorded = seen if is_padded else slice(None)
        return stretch(draft, recordings, every_curve[recorded], y[recorded], n)
    scale = Scale(t, scale.name)
    if choices.origin == FIRST_VISIT:
        scale = Scale(since_first_visit(whole(every_curve), t, seen), own_start_name(scale.name))
    draft.gather(every_curve, scale, y, n)


def _describe(draft: Draft, rows: Array, curve: Array, ids: int, beside: Mapping[int, Array]) -> None:
    """By the ids, and by each other column that has one entry for a curve."""
    outline, choices = draft.outline, draft.choices
    first = _first_rows(curve)
    draft.describe(rows[first], ids)
    for at, codes in beside.items():
        changed = np.r_[True, (codes[1:] != codes[:-1]) | (curve[1:] != curve[:-1])]
        source, written = first.copy(), np.flatnonzero(changed & (codes >= 0))[::-1]
        source[curve[written]] = written  # a curve's entry need be written only once
        title, clashes = outline.titles[at], rows[written[codes[source][curve[written]] != codes[written]]]
        if not len(clashes):
            draft.describe(rows[source], at)
        elif choices.labels in (title, str(at + 1)) or (not choices.labels and outline.role(at) == "labels"):
            name, line = outline.cells.text(clashes[-1], ids), lines_text(clashes[-1:])
            raise outline.question(f"The curve {name} has more than one {title} ({line}).", "labels")


def _across_channels(curve: Array, channel: Array, whose: Array) -> Array:
    """Each row's curve, with one code for all its channels. An id's trials come in the same order in each."""
    first = _first_rows(curve)
    trial = trial_numbers(factorize(whose[first] * (channel.max() + 2) + channel[first] + 1)[0])
    return factorize(whose[first] * len(first) + trial)[0][curve]


def _for_each(columns: list[int], entries: Array) -> Array:
    return entries if len(columns) == 1 else np.tile(entries, len(columns))


def _codes(draft: Draft, rows: Array, column: int, spelling: str) -> Array:
    """Equal for like entries, and −1 for an empty cell."""
    cells = draft.outline.cells
    if draft.outline.numeric[column] and column not in cells.texts:
        empty = np.isnan(cells.numbers[rows, column]) & ~cells.is_word[rows, column]
        return np.where(empty, -1, cells.codes(rows, column))
    codes, texts = cells.coded(rows, column)
    entries = np.array(merge_spellings(codes, texts, spelling, draft.notes), object)
    return np.where(entries == "", -1, factorize(entries)[0])[codes]


def _id_codes(draft: Draft, rows: Array, column: int) -> Array:
    """NA may be somebody's initials, but among numbers it says that the id is missing."""
    key, cells = _codes(draft, rows, column, "keep"), draft.outline.cells
    if column not in cells.texts:
        return key
    codes, texts = cells.texts[column]
    used = np.flatnonzero(np.bincount(codes[as_slice(rows)])).tolist()
    words = [code for code in used if not texts[code].isdecimal()]
    if words and all(folded(texts[code]) in NO_NUMBER for code in words):
        key[np.isin(codes[rows], words)] = -1
    return key


def _measures(outline: Outline, column: int) -> bool:
    """Fractions neither name a curve nor class it."""
    return has_fractions(outline.numbers_in(column)) and outline.role(column) != "labels"


def _first_rows(codes: Array) -> Array:
    """Where each code first appears, given that they count up as they do."""
    return np.searchsorted(np.maximum.accumulate(codes), np.arange(codes.max(initial=-1) + 1))


def _repeats(curve: Array, t: Array, y: Array) -> tuple[Array, Array]:
    """For each further reading of one curve at one t: the row of the first reading, and its own."""
    if ((curve[1:] > curve[:-1]) | ((curve[1:] == curve[:-1]) & (t[1:] > t[:-1]))).all():
        return curve[:0], curve[:0]
    seen, (point, distinct) = np.flatnonzero(~np.isnan(y)), factorize(t)
    cell = factorize((curve * len(distinct) + point)[seen])[0]
    earlier = seen[_first_rows(cell)][cell]
    return earlier[earlier != seen], seen[earlier != seen]


def _varies(codes: Array, curve: Array) -> bool:
    return bool((codes[_first_rows(curve)][curve] != codes).any())


def _parted(curve: Array, columns: Iterable[Array]) -> Array:
    """Rows of one curve that differ in any of these codes get curves of their own."""
    for codes in columns:
        curve = factorize(curve * (codes.max() + 2) + codes + 1)[0]
    return curve


def _tell_apart(key: Array, t: Array, y: Array, beside: list[Array]) -> tuple[Array, Array, Array]:
    """Each row's curve, and its `_repeats`. Ids may start again in each group, or come back at each trial."""
    few, best = sorted(beside, key=np.max), (key, *_repeats(key, t, y))
    for columns in [*combinations(few, 1), *combinations(few[:5], 2), *combinations(few[:5], 3)]:
        if (y[best[1]] == y[best[2]]).all():
            break
        curve = _parted(key, columns)
        earlier, again = _repeats(curve, t, y)
        enough = (y[earlier] == y[again]).all() or len(again) <= MOST_REPEATED * len(y) < len(best[2])
        if enough and np.median(np.bincount(curve)) > 1:
            best = curve, earlier, again
    return best


class _Pattern:
    """How the entries of each column repeat and follow one another, in the first rows."""

    def __init__(self, outline: Outline) -> None:
        self.outline, self.rows = outline, outline.body[:SAMPLE_ROWS]
        self.codes = {at: outline.cells.codes(self.rows, at) for at in outline.columns.tolist()}
        self.kinds = {at: int(codes.max()) + 1 for at, codes in self.codes.items()}

    def repeats(self, column: int) -> bool:
        return self.kinds[column] < 0.8 * len(self.rows)

    def pairs(self, one: int, other: int) -> int:
        return len(factorize(self.codes[one] * self.kinds[other] + self.codes[other])[1])

    def varies_within(self, column: int, key: int) -> bool:
        return self.pairs(key, column) > self.kinds[key]

    def runs_within(self, column: int, key: int) -> bool:
        """Whether its numbers run one way along the rows of each `key`. They may start again now and then."""
        order = np.argsort(self.codes[key], kind="stable")
        numbers = self.outline.cells.numbers[self.rows[order], column]
        ways = 1 * (numbers[1:] > numbers[:-1]) - (numbers[1:] < numbers[:-1])
        ways = ways[np.diff(self.codes[key][order]) == 0]
        return bool(abs(ways.sum()) > IN_ORDER * len(ways))


def _find_roles(outline: Outline, choices: Choices) -> tuple[int, int, list[int]]:
    """The columns of ids, of t and of values: as chosen, or else by name, or else by how they repeat."""
    listed, pattern, role = _listed_values(outline, choices), _Pattern(outline), outline.role
    singly = replace(choices, values="" if listed else choices.values, channels=choices.channel_column)
    found = outline.chosen(singly, "ids", "times", "values", "labels", "channels")
    if "channels" in found and list(found.values()).count(found["channels"]) > 1:
        raise outline.question("The column that names the channels can have no other role.", "channels")
    kinds, taken = pattern.kinds, [*found.values(), *listed]
    free = [at for at in kinds if at not in taken and not (outline.header and outline.is_index(at))]
    if 0 in free and outline.header and not outline.names[0] and kinds[0] == len(pattern.rows):
        free.remove(0)  # the names of R's rows

    def settle(option: str, candidates: list[int], what: str) -> int:
        named = [at for at in candidates if role(at) == option]
        best = [at for at in named if is_plain(outline.names[at])] or named or candidates
        if option not in found and len(best) != 1:
            raise outline.question(f"Which column holds {what}?", option, best)
        return found[option] if option in found else free.pop(free.index(best[0]))

    ids = settle("ids", _possible_ids(pattern, free), "the curves' ids")
    others = [at for at in free if outline.numeric[at] or role(at) != "labels"]
    changing = [at for at in others if pattern.pairs(ids, at) > 1.2 * kinds[ids]]
    if len(measures := [at for at in changing if not counts_trials(outline.names[at])]) >= 2:
        changing = measures
    times = settle("times", _possible_times(pattern, ids, changing, "channels" in found), "t")

    values = [at for at in changing if at in free and outline.numeric[at]]
    if not (listed or choices.values):
        worded = [at for at in changing if at in free and not outline.numeric[at]]
        outline.refuse_marked_numbers([at for at in worded if role(at) == "values" or not values])
    values = values or [at for at in changing if at in free and len(outline.numbers_in(at))]
    values = [at for at in values if not _counts_frames(outline.names[at])] or values
    if not (listed or choices.values or choices.channel_column or choices.channels == NONE):
        named = [at for at in values if role(at) == "values"]
        is_settled = len([at for at in named if is_plain(outline.names[at])] or named) == 1
        if choices.channels == HEADINGS or (not is_settled and _are_channels(outline, values)):
            listed = [at for at in values if _may_be_channel(pattern, at, times)]
            listed = listed if len(listed) > 1 else []
    require_channels(len(listed))
    return ids, times, listed or [settle("values", values, "the values")]


def _possible_ids(pattern: _Pattern, free: list[int]) -> list[int]:
    outline, kinds, role = pattern.outline, pattern.kinds, pattern.outline.role
    keys = [at for at in free if role(at) == "ids"]
    if len(keys) > 1:  # a column such as "sample" may count the points of each curve
        keys = [at for at in keys if not any(_counts_points(pattern, at, key) for key in keys[:5])] or keys
    keys = keys or [at for at in free if not (outline.numeric[at] or outline.holds_moments(at))]
    keys = [at for at in keys if role(at) != "labels"] or keys
    repeating = [at for at in free if outline.numeric[at] and pattern.repeats(at)]
    keys = keys or [at for at in repeating if role(at) in ("", "index")]
    if unmarked := all(outline.numeric[at] and not role(at) for at in keys):
        whole = [at for at in keys if not _measures(outline, at)]
        in_runs = [at for at in whole if np.count_nonzero(np.diff(pattern.codes[at])) < kinds[at]]
        keys = in_runs or whole
    finest = max(keys, key=kinds.__getitem__, default=0)
    nested = not any(pattern.varies_within(at, finest) for at in keys if unmarked)  # as an id settles a class
    return [finest] if keys and nested else keys


def _counts_points(pattern: _Pattern, column: int, key: int) -> bool:
    """It runs in order along the rows of each `key`, and the key's own entries come in runs."""
    in_runs = 2 * int(np.count_nonzero(np.diff(pattern.codes[key]))) < len(pattern.rows)
    return in_runs and pattern.runs_within(column, key)


def _possible_times(pattern: _Pattern, ids: int, changing: list[int], has_channel_column: bool) -> list[int]:
    """Those named as t; or else those whose entries the curves share, or that run in order along each curve."""
    outline, n, names = pattern.outline, len(pattern.rows), pattern.outline.names
    able = [at for at in changing if outline.role(at) != "values"]
    ordered = [at for at in able if pattern.runs_within(at, ids)]
    shared = [at for at in able if pattern.kinds[at] <= n / 2]
    once_each = [at for at in shared if pattern.pairs(ids, at) == n]
    # With a row for each channel, a point comes back within a curve, but all points come equally often.
    even = [at for at in shared if has_channel_column and _are_even(np.bincount(pattern.codes[at]))]
    axes = once_each or even or [at for at in ordered if outline.role(at) != "index"] or shared

    timed = [at for at in able if outline.role(at) == "times" or outline.holds_moments(at)]
    if axes:  # an angle or a depth that is no axis is what was measured, and not where
        timed = [at for at in timed if at in axes or not MEASURABLE & set(name_words(names[at]))]
        timed = [at for at in timed if at in axes or at in ordered or name_words(names[at]) != ["x"]]
    fitting = [at for at in timed if at in axes + ordered or is_plain(names[at]) or outline.holds_moments(at)]
    frames = [at for at in ordered if _counts_frames(names[at])]
    return fitting or timed or frames or [at for at in axes if at in ordered] or axes or able


def _counts_frames(name: str) -> bool:
    return set(name_words(name)) - {"no", "nr", "number", "index"} == {"frame"}


def _are_even(counts: Array) -> bool:
    return bool(2 * counts.min() >= counts.max())


def _listed_values(outline: Outline, choices: Choices) -> list[int]:
    """The columns that the options give as channels."""
    if choices.listed_channels:
        return list(dict.fromkeys(outline.find("channels", name) for name in choices.listed_channels))
    if RANGE in choices.values and choices.values not in outline.titles:
        return outline.span(choices.values)
    return []


def _are_channels(outline: Outline, columns: list[int]) -> bool:
    """Columns with no headings could be anything, and a mean beside its error is one quantity."""
    names = [outline.names[at] for at in columns]
    return all(names) and not any(map(is_uncertainty, names))


def _may_be_channel(pattern: _Pattern, column: int, times: int) -> bool:
    """Another clock, a count of rows and a flag are no measurements. An angle or an x may be."""
    outline = pattern.outline
    words = set(name_words(outline.names[column]))
    is_measured = outline.role(column) in ("", "values", "summary") or bool(words & {*MEASURABLE, "x"})
    # Only a t that comes back can show that another column merely follows it.
    follows_t = pattern.repeats(times) and not pattern.varies_within(column, times)
    return is_measured and not follows_t and len(np.unique(outline.numbers_in(column))) > 2
