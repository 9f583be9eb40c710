"""Parameters, cached stages and background work. Nothing here knows a statistic or a sample.

These names are what a page is written with.
"""

from explorer.reactive.choices import Choice, Several, Toggle, or_none
from explorer.reactive.dates import DatedPairs, NumberOrDate
from explorer.reactive.jobs import Job, background
from explorer.reactive.lists import Numbers, Rows
from explorer.reactive.numbers import POSITIVE, Integer, Number, Seed
from explorer.reactive.settings import NONE, Wording
from explorer.reactive.stages import stage
from explorer.reactive.tracing import ex, plain
