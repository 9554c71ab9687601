"""The time that an English query asks about."""

import math
import re
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from itertools import pairwise

from dateutil.relativedelta import relativedelta

from memories.text.dates import Period, find_periods
from memories.text.words import words_of

DAY = 86_400
# People tell of a thing in the days after it happened, and sometimes just before.
DAYS_AFTER, DAYS_BEFORE = 7, 2
MAX_STRETCHES = 4
# "Before May" is mostly about the months that led up to it.
OPEN_END = timedelta(days=730)

_PRESENT = re.compile(
    r"\b(right now|now|nowadays|these days|currently|current|at the moment|latest|newest|most recent(ly)?|still)\b",
    re.IGNORECASE,
)
_TODAY = re.compile(r"\btoday\b", re.IGNORECASE)
_FORMERLY = re.compile(
    r"\b(used to|use to|previous(ly)?|former(ly)?|originally|at first|in the past|ex(?=-))\b", re.IGNORECASE
)
_PAST_TENSE = re.compile(r"\b(did|was|were|had|happened|before|ever|history)\b|^\W*(who|what) \w+ed\b", re.IGNORECASE)
_RELATIVE = re.compile(r"\d{4}|['\u2019]\d\d|\b(last|this|next|ago|back|in|\w+day|to(night|morrow))\b", re.IGNORECASE)
_BOUND = re.compile(
    r"\b(?:(?P<before>before|until|till|prior to)|(?P<after>after|since))\s+(?:the\s+)?$", re.IGNORECASE
)
_ANCHORED = re.compile(r"\b(days?|weeks?|weekend|\w+day|night)\s+(before|after)\s+(the\s+)?$", re.IGNORECASE)


@dataclass(frozen=True)
class Stretch:
    # As the query put it.
    label: str
    since: float
    until: float
    weight: float = 1

    def fit(self, at: float, named: list[list[float]]) -> float:
        """From 0 to 1: how well a memory fits this stretch, by its own date and the dates in its text."""
        longest = 8 * (self.until - self.since)
        if any(since < self.until and until > self.since and until - since <= longest for since, until in named):
            return self.weight
        days_off = max((self.since - at) / DAYS_BEFORE, (at - self.until) / DAYS_AFTER, 0) / DAY
        return self.weight * math.exp(-days_off)


@dataclass(frozen=True)
class Timeframe:
    stretches: list[Stretch]
    # The query's words that only say when, and need not be found in a memory.
    words: frozenset[str]
    present: bool
    # `past`: the query may be about what no longer holds. `formerly`: it certainly is.
    past: bool
    formerly: bool

    @property
    def back_to(self) -> datetime | None:
        """How far back it asks, if it asks about the past in so many words."""
        if self.formerly or (self.past and self.stretches):
            return datetime.fromtimestamp(max(min((each.since for each in self.stretches), default=0), 0), UTC)
        return None


def _stretch(query: str, period: Period, weight: float) -> Stretch:
    since, until, start = period.since.timestamp(), period.until.timestamp(), period.start
    if bound := _BOUND.search(query[:start]):
        reach = 7 * DAY if _ANCHORED.search(query[:start]) else OPEN_END.total_seconds()
        # "Before 9 May" includes the 9th itself, since "the Friday before 9 May" is written about on the 9th.
        if bound["before"]:
            since, until = since - reach, min(until, since + DAY)
        else:
            until += reach
        start = bound.start()
    return Stretch(query[start : period.end], since, until, weight)


def _periods(query: str, now: datetime, latest: datetime) -> list[tuple[Period, float]]:
    """ "Last week" counts from now. "In June" is the last June that there are memories of, or else the one before."""
    found = []
    undated = {period.start: period for period in find_periods(query, latest)}
    for period in find_periods(query, now):
        if _RELATIVE.search(query[period.start : period.end]) or period.start not in undated:
            found.append((period, 1.0))
        else:
            last, year = undated[period.start], relativedelta(years=1)
            found += [(last, 1.0), (Period(last.start, last.end, last.since - year, last.until - year), 0.7)]
    return found


def _spans(query: str, periods: list[Period]) -> list[Stretch]:
    """ "Between March and June" takes in the months between."""
    return [
        Stretch(query[first.start : last.end], first.since.timestamp(), last.until.timestamp(), 0.7)
        for first, last in pairwise(periods)
        if first.since < last.since and query[first.end : last.start].strip().lower() in {"and", "to", "through"}
    ]


def timeframe_of(query: str, *, now: datetime, latest: datetime | None) -> Timeframe:
    """`latest` is the time of the newest memory."""
    past_tense, formerly = bool(_PAST_TENSE.search(query)), bool(_FORMERLY.search(query))
    cues = [cue[0] for cue in _PRESENT.finditer(query)]
    # "Who owns it today?" is about the present. "What happened today?" is about a day.
    if not past_tense and _TODAY.search(query):
        query, cues = _TODAY.sub("", query), [*cues, "today"]
    try:
        periods = _periods(query, now, min(latest or now, now))[:MAX_STRETCHES]
    except (ValueError, OverflowError):
        periods = []  # Counted from the year 1 or 9999, a date falls off the calendar.
    stretches = [_stretch(query, period, weight) for period, weight in periods]
    stretches += _spans(query, [period for period, weight in periods if weight == 1])
    words = words_of(" ".join([*cues, *(stretch.label for stretch in stretches)]))
    present = bool(cues) and not stretches and not formerly
    past = not present and (past_tense or formerly or any(each.until < now.timestamp() for each in stretches))
    return Timeframe(stretches, frozenset(words), present, past, formerly)
