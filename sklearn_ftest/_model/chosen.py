"""The model of the terms that a search chose."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from .._data.sources import Source
from .._data.terms import Terms
from .cautions import warn_of_aliasing
from .covariance import with_errors
from .linear import LinearModel, record, solve
from .moments import Moments, restricted
from .options import Options


class Chosen(NamedTuple):
    """The chosen terms' moments, and their model. Classes and several targets have none."""

    moments: Moments
    model: LinearModel | None


@dataclass(frozen=True, eq=False)
class ChosenOnDemand:
    """The same, for a model that needs no rows and no warning. A transform never asks for it."""

    terms: Terms
    chosen: list[int]
    candidates: Moments
    options: Options

    @cached_property
    def moments(self) -> Moments:
        return restricted(self.candidates, sorted(self.terms.places(self.chosen)))

    @cached_property
    def model(self) -> LinearModel:
        return fit_chosen(self.terms, self.chosen, self.moments, self.options)


def fit_chosen(
    terms: Terms,
    chosen: list[int],
    moments: Moments,
    options: Options,
    source: Source | None = None,
    *,
    warns_of_aliasing: bool = False,
) -> LinearModel:
    """Fit the chosen terms from their own moments, as a regression would."""
    positions = sorted(terms.positions(chosen))
    coding, fit = solve(moments, options, source.sample if source else None, positions)
    if warns_of_aliasing:
        warn_of_aliasing(fit, coding)
    fit = with_errors(fit, coding, source, options, positions)
    return record(terms.chosen(chosen, coding), moments, fit, options)
