"""Small helpers for errors and warnings that name their subject."""

import inspect
import traceback
import warnings
from collections.abc import Iterable, Mapping
from itertools import islice


def listing(items: Iterable[str], limit: int = 8) -> str:
    """Join the first few items, and count the rest."""
    items = iter(items)
    shown = ", ".join(islice(items, limit))
    rest = sum(1 for _ in items)
    return f"{shown} and {rest:,} more" if rest else shown


def quoted(values: Iterable[object]) -> str:
    return listing(repr(str(value)) for value in values)


def about_columns(faults: Mapping[str, str], limit: int = 8) -> str:
    """Join what is wrong with each column, so that one run shows all there is to mend."""
    lines = list(faults.values())[:limit]
    if len(faults) > 1:
        lines.insert(0, f"{len(faults):,} columns cannot be read.")
    if others := list(faults)[limit:]:
        lines.append(f"The others are {listing(map(repr, others), limit=100)}.")
    return "\n".join(lines)


def warn(message: str) -> None:
    """Issue a UserWarning that points at the caller of the library."""
    frames = (frame for frame, _ in traceback.walk_stack(inspect.currentframe()))
    is_ours = [frame.f_globals.get("__name__", "").startswith("sklearn_ftest.") for frame in frames]
    outermost = len(is_ours) - is_ours[::-1].index(True)
    warnings.warn(message, UserWarning, stacklevel=outermost + 1)
