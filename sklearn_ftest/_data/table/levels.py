"""The levels of a category. A level is its value, whatever type or spelling it arrives in."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import date, timedelta
from decimal import Decimal
from functools import cached_property
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd

from ..messages import listing, quoted, warn
from ..plain_state import PlainState
from .dates import is_date

# Only as whole floats print: "01" and "1.10" may be codes, other than "1" and "1.1".
_PRINTED = re.compile(r"(0|-?[1-9]\d*)\.0")
_MOMENT = re.compile(r"\d{4}-\d\d-\d\d[ T]\d\d:\d\d:\d\d(?:\.\d+)?(?:Z|[-+]\d\d:?\d\d)?")
_STRAY = re.compile(r"[\s\x00-\x1f\xad\u200b-\u200f\u2060\ufeff]|\.+$")
_TRUTH_VALUES = {"False": "0", "True": "1"}


def level_key(level: Any) -> str:
    """Return the text that all forms of one level share, such as "1" for 1, 1.0 and " 1"."""
    if isinstance(level, str):
        text = _cleaned(level)
        if "." in text and (printed := _PRINTED.fullmatch(text)):
            return printed[1]
        if ":" in text and _MOMENT.fullmatch(text) and is_date(text):
            return level_key(pd.Timestamp(text))
        return _TRUTH_VALUES.get(text, text)
    if isinstance(level, bytes):
        return level_key(as_text(level))
    if isinstance(level, date | np.datetime64):
        moment = pd.Timestamp(level)
        return str(moment.tz_convert(None) if moment.tz else moment).removesuffix(" 00:00:00")
    if isinstance(level, timedelta | np.timedelta64):
        return str(pd.Timedelta(level))
    if isinstance(level, pd.Interval):
        text = str(level)
        return f"{text[0]}{level_key(level.left)}, {level_key(level.right)}{text[-1]}"
    if isinstance(level, Real | Decimal | np.bool_):
        return _number_key(level)
    return str(level)


def _number_key(number: Any) -> str:
    if abs(number) == np.inf:
        return str(float(number))
    if number == int(number):
        return str(int(number))
    if isinstance(number, Decimal):
        return format(number, "f").rstrip("0")
    # A number that was stored in float32 is the short decimal that was rounded to it.
    single = np.float32(number)
    return np.format_float_positional(single if float(single) == number else float(number))


def _cleaned(text: str) -> str:
    return unicodedata.normalize("NFKC", text).strip()


def folded(level: Any) -> str:
    """Return a level's text, normalised and without letter case."""
    return _cleaned(str(level)).casefold()


def warn_of_spellings(levels: Iterable[Any], subject: str) -> None:
    """Warn of levels that stay apart, but may be one level typed in several ways."""
    if alike := _alike(map(str, levels), lambda text: _STRAY.sub("", folded(text))):
        warn(
            f"{subject}, and some differ only in case, spaces or the like: {alike}. "
            "If they are the same, spell them alike, with .str.lower() for example."
        )


def warn_of_merging(declared: Iterable[Any], subject: str) -> None:
    """Warn of levels that a category type lists apart, but that normalisation makes one."""
    texts = dict.fromkeys(level.strip() for level in declared if isinstance(level, str))
    if alike := _alike(texts, _cleaned):
        warn(
            f"{subject} has levels that count as one after Unicode normalisation: {alike}. "
            "If they differ, rename them. If they are the same, spell them alike."
        )


def _alike(texts: Iterable[str], key: Callable[[str], str]) -> str:
    groups = defaultdict(list)
    for text in texts:
        groups[key(text)].append(text)
    alike = [f"({quoted(group)})" for group in groups.values() if len(group) > 1]
    return listing(alike) if alike else ""


def distinct(levels: Iterable[Any]) -> dict[str, Any]:
    """Return each level once, by key: as first seen, or in its plain spelling if that occurs."""
    return by_key((level_key(level), level) for level in levels)


def by_key(keyed: Iterable[tuple[str, Any]]) -> dict[str, Any]:
    """Do as `distinct` does, for levels whose keys are known."""
    found: dict[str, Any] = {}
    for key, level in keyed:
        if key not in found:
            found[key] = _tidied(level)
        elif isinstance(level, str) and isinstance(found[key], str) and level.strip() == key:
            found[key] = key
    return found


def _tidied(level: Any) -> Any:
    if isinstance(level, str):
        return level.strip()
    if isinstance(level, float | np.floating | Decimal) and abs(float(level)) < 2**53:
        return int(level) if level == int(level) else level
    return level


def in_order(levels: Iterable[Any]) -> list[Any]:
    """Sort levels by value, and text after the rest. Kinds that do not compare go by key."""
    levels = list(levels)
    texts = sorted((level for level in levels if isinstance(level, str)), key=_cleaned)
    others = [level for level in levels if not isinstance(level, str)]
    try:
        return sorted(others) + texts
    except TypeError:
        return sorted(others, key=level_key) + texts


def as_text(level: Any) -> str:
    """Spell a level that stands in a column of text."""
    if isinstance(level, bytes):
        return level.decode(errors="backslashreplace")
    return str(level) if isinstance(level, str | bool | np.bool_) else level_key(level)


@dataclass(frozen=True)
class Factor(PlainState):
    """The levels that occur, reference first, and the number of rows of each.

    ``declared`` lists the levels of a category type, whether or not they occur.
    With ``is_text``, the column had no such type, and every level is a string.
    ``frequencies`` has the frequency weight of each level of text, by key, if it was counted.
    """

    levels: tuple[Any, ...]
    counts: tuple[int, ...]
    declared: tuple[Any, ...] = ()
    is_text: bool = False
    frequencies: Mapping[str, float] | None = field(default=None, compare=False)

    @property
    def observations(self) -> Mapping[str, float]:
        """How often each level was observed, by key."""
        if self.frequencies is None:
            return dict(zip(self.keys, self.counts, strict=True))
        return self.frequencies

    @cached_property
    def keys(self) -> tuple[str, ...]:
        """What the levels are compared by."""
        return tuple(map(level_key, self.levels))

    def places(self, other: "Factor") -> list[int]:
        """Return where each of the other's levels stands among these, or -1."""
        place = {key: i for i, key in enumerate(self.keys)}
        return [place.get(key, -1) for key in other.keys]

    def starting_with(self, level: Any) -> "Factor":
        """Return the factor with this level as its reference, if it occurs."""
        order = sorted(range(len(self.levels)), key=lambda i: self.keys[i] != level_key(level))
        levels, counts = (tuple(values[i] for i in order) for values in (self.levels, self.counts))
        return replace(self, levels=levels, counts=counts)

    def lacks(self, levels: Iterable[Any]) -> list[Any]:
        """Return those of the levels that do not occur here."""
        known = set(self.keys)
        return [level for key, level in distinct(levels).items() if key not in known]

    def __add__(self, other: "Factor") -> "Factor":
        counts = Counter(dict(zip(self.keys, self.counts, strict=True)))
        counts.update(dict(zip(other.keys, other.counts, strict=True)))
        mine, theirs = self.declared or self.levels, other.declared or other.levels
        is_declared = bool(self.declared or other.declared)
        is_text = (self.is_text or other.is_text) and not is_declared
        order = list(distinct(map(as_text, mine + theirs) if is_text else mine + theirs).values())
        adds_levels = len(order) > len(mine)
        if adds_levels and _is_sorted(mine) and _is_sorted(theirs):
            order = in_order(order)
        present = {key: level for key, level in distinct(order).items() if key in counts}
        frequencies = None
        if self.frequencies or other.frequencies:
            frequencies = dict(Counter(self.observations) + Counter(other.observations))
        return Factor(
            tuple(present.values()),
            tuple(counts[key] for key in present),
            tuple(order) if is_declared else (),
            is_text,
            frequencies,
        )


def _is_sorted(levels: Sequence[Any]) -> bool:
    return list(levels) == in_order(levels)
