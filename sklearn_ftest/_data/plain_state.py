"""Gives an object a state that skops can save, which pandas' objects are not."""

from dataclasses import dataclass, fields
from typing import Any

import pandas as pd


class PlainState:
    """For a dataclass. What it has cached is left out, and pandas' objects are taken apart."""

    def __getstate__(self: Any) -> dict[str, Any]:
        return {field.name: _packed(getattr(self, field.name)) for field in fields(self)}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(_unpacked(state))


@dataclass
class _Parts:
    kind: str
    arguments: tuple[Any, ...]


def _packed(value: Any) -> Any:
    match value:
        case dict():
            return {key: _packed(item) for key, item in value.items()}
        case tuple() if type(value) is tuple:
            return tuple(map(_packed, value))
        case pd.Series():
            return _Parts("series", _packed((value.to_numpy(), value.index, None, value.name)))
        case pd.Index():
            cells = value.to_numpy() if value.dtype.kind in "iuf" else tuple(value)
            return _Parts("index", _packed((cells, value.dtype == object, value.name)))
        case pd.Timestamp():
            return _Parts("timestamp", (value.to_datetime64(), value.tz))
        case pd.Timedelta():
            return _Parts("timedelta", (value.to_timedelta64(),))
        case pd.Period():
            return _Parts("period", (value.ordinal, value.freqstr))
        case pd.Interval():
            return _Parts("interval", _packed((value.left, value.right, value.closed)))
    return value


_MAKERS: dict[str, Any] = {
    "series": pd.Series,
    "index": lambda cells, is_object, name: pd.Index(
        cells, object if is_object else None, name=name
    ),
    "timestamp": lambda utc, zone: pd.Timestamp(utc).tz_localize("UTC").tz_convert(zone),
    "timedelta": pd.Timedelta,
    "period": lambda ordinal, freq: pd.Period(ordinal=ordinal, freq=freq),
    "interval": pd.Interval,
}


def _unpacked(value: Any) -> Any:
    if isinstance(value, _Parts):
        return _MAKERS[value.kind](*_unpacked(value.arguments))
    if isinstance(value, dict):
        return {key: _unpacked(item) for key, item in value.items()}
    return tuple(map(_unpacked, value)) if type(value) is tuple else value
