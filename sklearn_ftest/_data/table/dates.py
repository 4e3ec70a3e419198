"""Reads dates as days since 1970 in UTC, and durations as days."""

import re
from datetime import date, timedelta
from typing import Any

import numpy as np
import pandas as pd

from ..._linalg.arrays import Array

_MONTH = (
    r"(?:jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?"
    r"|sep(?:t|tember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)"
)
_WEEKDAY = r"(?:(?:mon|tue|wed|thu|fri|sat|sun|(?:mon|tues|wednes|thurs|fri|satur|sun)day) )?"
_DAY, _YEAR = r"\d\d?(?:st|nd|rd|th)?", r"[12]\d{3}"
_TIME = r"\d\d?:\d\d(?::\d\d(?:\.\d+)?)?(?: ?[ap]m)? ?(?:z|utc|gmt|[-+]\d\d(?::?\d\d)?)?"
# pandas would guess at any text, so it gets only those spellings that have one reading:
# the year comes first, or the month has a name. 2020.1.3 may be a version.
_UNAMBIGUOUS = re.compile(
    rf"(?:\d{{4}}(?:-\d\d?-\d\d?|/\d\d?/\d\d?|\.\d\d\.\d\d)"
    rf"|{_WEEKDAY}(?:{_DAY}[- /]?{_MONTH}[- /]?|{_MONTH}\.? {_DAY} ){_YEAR})"
    rf"(?:[t ]{_TIME})?",
    re.IGNORECASE | re.ASCII,
)
_DATES, _DURATIONS = (date, np.datetime64), (timedelta, np.timedelta64)


def as_days(values: Array) -> Array | None:
    """Return the days, with NaN for gaps, or None unless all other cells are dates or durations."""
    if values.dtype.kind in "mM":
        return _days(values)
    if values.dtype.kind not in "OU":
        return None
    # Most text is told by its first cell.
    if not is_date(next((cell for cell in values if not _is_gap(cell)), None)):
        return None
    try:
        codes, cells = pd.factorize(values)
        return np.append(_days(_converted(cells.tolist())), np.nan)[codes]
    except (TypeError, ValueError):
        return None


def _converted(cells: list[Any]) -> Array:
    kinds = set(map(type, cells))
    if any(issubclass(kind, str) for kind in kinds):
        cells = [_tidied(cell) or None if isinstance(cell, str) else cell for cell in cells]
        if not all(_UNAMBIGUOUS.fullmatch(cell) for cell in cells if isinstance(cell, str)):
            raise ValueError
    if all(issubclass(kind, (str, *_DATES)) for kind in kinds):
        # Nanoseconds would reach only from 1677 to 2262.
        return pd.DatetimeIndex(cells, dtype="datetime64[us, UTC]").tz_localize(None).to_numpy()
    if all(issubclass(kind, _DURATIONS) for kind in kinds):
        return pd.to_timedelta(cells).to_numpy()
    if kinds == {pd.Period}:
        return pd.PeriodIndex(cells).start_time.to_numpy()
    raise TypeError


def _tidied(text: str) -> str:
    """A comma is a pause, or else a decimal mark, after which old pandas reads no digits."""
    return text.strip().replace(", ", " ").replace(",", ".")


def _days(values: Array) -> Array:
    # Whole days are taken first, so that the unit does not change the rounding.
    whole = values.astype(f"{values.dtype.kind}8[D]")
    days = whole.astype(np.float64) + (values - whole) / np.timedelta64(1, "D")
    # Databases write 'infinity' as the largest number of days or ticks.
    ticks = values.astype(np.int64)
    is_endless = (np.abs(ticks) == 2**63 - 1) | (np.abs(days) == 2**31 - 1)
    days[is_endless] = np.inf * ticks[is_endless]
    return days


def _is_gap(cell: Any) -> bool:
    return not cell.strip() if isinstance(cell, str) else pd.isna(cell) is True


def is_date(cell: Any) -> bool:
    """Say whether a cell holds a date or a duration."""
    if not isinstance(cell, str):
        return isinstance(cell, (*_DATES, *_DURATIONS, pd.Period)) and not _is_gap(cell)
    try:
        return bool(_UNAMBIGUOUS.fullmatch(text := _tidied(cell)) and pd.Timestamp(text))
    except ValueError:
        return False


def days_of(cell: Any) -> float:
    """Return the days of one date or duration."""
    return float(_days(_converted([cell]))[0])
