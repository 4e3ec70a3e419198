"""Fitting a table to a page: text wraps, and columns that still do not fit go in a further part."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

from ..document import Column

# All widths are in ems.
GAP = 0.7
_NARROWEST_TEXT = 7
_WIDEST_NUMBER = 14
_WIDEST_HEADING_WORD = 6
# A reader who lacks the font may get one this much wider.
_WIDER_FONT = 1.25


@dataclass
class Placed:
    """A column, the width that it gets, and the width at which none of its cells wraps.

    At the ``ample`` width, nor does its heading, even in a wider font.
    """

    column: Column
    width: float
    unwrapped: float
    ample: float


def parts(
    columns: list[Column], room: float, measure: Callable[[str], float]
) -> Iterator[list[Placed]]:
    """Yield tables no wider than ``room``, each of which starts with the first column."""
    first, *others = (_narrowest(column, measure) for column in columns)
    groups: list[list[Placed]] = []
    for placed in others:
        # A column without a heading, such as the stars, stays with the one before it.
        if groups and not placed.column.heading:
            groups[-1].append(placed)
        else:
            groups.append([placed])
    part = [first]
    for group in groups:
        if len(part) > 1 and _total(part + group) > room:
            yield _widened(part, room)
            part = [first]
        part += group
    yield _widened(part, room)


def _narrowest(column: Column, measure: Callable[[str], float]) -> Placed:
    cells = max(map(measure, column.cells), default=0)
    word = min(max(map(measure, column.heading.split(" "))), _WIDEST_HEADING_WORD)
    widest = _NARROWEST_TEXT if column.is_text else _WIDEST_NUMBER
    # An interval may go under its estimate.
    between = " " if column.is_text else r" (?=\()"
    words = (word for cell in column.cells for word in re.split(between, cell))
    width = min(max(map(measure, words), default=0), widest)
    ample = _WIDER_FONT * max(cells, measure(column.heading))
    return Placed(column, max(width, word), max(cells, word), ample)


def _total(part: list[Placed]) -> float:
    return sum(placed.width for placed in part) + GAP * (len(part) - 1)


def _widened(part: list[Placed], room: float) -> list[Placed]:
    """Share the spare room among the columns that wrap, and any that is left among all."""
    for goals in ([p.unwrapped for p in part], [p.ample for p in part]):
        lacks = [goal - p.width for p, goal in zip(part, goals, strict=True)]
        share = min(max(room - _total(part), 0) / (sum(lacks) or 1), 1)
        pairs = zip(part, goals, lacks, strict=True)
        part = [replace(p, width=goal - (1 - share) * lack) for p, goal, lack in pairs]
    return part
