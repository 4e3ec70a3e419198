"""Turns a selector's parameters, which speak of names, into the search's rule."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace
from graphlib import CycleError, TopologicalSorter
from numbers import Integral
from typing import Any, ClassVar, get_args

from sklearn.utils import check_scalar

from ..._data.design.coding import Coding
from ..._data.design.terms import Terms
from ..._data.messages import quoted, warn
from ..._search.rule import AutoThreshold, Rule, can_cycle
from .checks import check_choice, check_number
from .choices import Criterion, Direction
from .fit_options import FitOptions


@dataclass(frozen=True)
class SearchOptions:
    """The parameters of one search, checked as far as they can be without the data.

    ``generated_share`` is set by tuning: generated terms' thresholds of p over the others'.
    """

    direction: str = "forward"
    max_features: int | None = None
    include: Any = None
    start: Any = None
    feature_groups: Mapping[str, Any] | None = None
    requires: Mapping[Any, Any] | None = None
    max_vif: float | None = None
    signs: Mapping[Any, int] | None = None
    p_enter: float | str | None = "auto"
    p_remove: float | None = None
    f_enter: float | None = None
    f_remove: float | None = None
    criterion: str = "f"
    verbose: int = 0
    generated_share: float | None = None

    criteria: ClassVar[tuple[str, ...]] = get_args(Criterion)
    is_stepwise: ClassVar[bool] = True

    def check(self) -> None:
        check_choice(self.direction, "direction", get_args(Direction))
        check_choice(self.criterion, "criterion", self.criteria)
        check_scalar(self.verbose, "verbose", Integral, min_val=0)
        limits = {"p_remove": 1, "f_enter": math.inf, "f_remove": math.inf}
        if not isinstance(self.p_enter, str):
            limits["p_enter"] = 1
        elif self.p_enter != "auto":
            raise ValueError(f'p_enter must be a number or "auto"; got {self.p_enter!r}.')
        for name, high in limits.items():
            if getattr(self, name) is not None:
                check_number(getattr(self, name), name, 0, high)
        if self.p_enter == 0:
            raise ValueError("p_enter must be above 0, or no term could enter.")
        if self.max_features is not None:
            check_scalar(self.max_features, "max_features", Integral, min_val=1)
        if self.max_vif is not None:
            check_number(self.max_vif, "max_vif", 1, math.inf)
            if self.direction == "backward":
                warn('max_vif bars entries, so it has no effect with direction="backward".')
        if self.signs is not None:
            if not isinstance(self.signs, Mapping):
                raise TypeError('signs must be a dict such as {"income": -1}.')
            for name, sign in self.signs.items():
                if isinstance(sign, bool) or sign not in (1, -1):
                    raise ValueError(f"signs gives {name!r} the sign {sign!r}. Use 1 or -1.")
            if self.signs and self.direction == "backward":
                warn('signs bars entries, so it has no effect on steps with direction="backward".')
        if self.requires is not None and not isinstance(self.requires, Mapping):
            raise TypeError('requires must be a dict such as {"a_b": ["a", "b"]}.')

    def check_size(self, coding: Coding) -> None:
        """Refuse a design that is too large for this search, before its moments are formed."""

    @property
    def enters_by_auto(self) -> bool:
        is_by_p = self.criterion == "f" and self.f_enter is None and self.f_remove is None
        return is_by_p and self.p_enter == "auto" and self.direction != "backward"

    def asking(self, options: FitOptions) -> FitOptions:
        """Add to the options what this search asks of the design."""
        if self.criterion != "f" and options.family and not options.family.has_likelihood:
            raise ValueError(
                f"criterion={self.criterion!r} needs a likelihood, which this family lacks. Use "
                'criterion="f", or family="poisson" or "gamma".'
            )
        is_backward = self.direction == "backward"
        return replace(options, needs_moments=is_backward, crosses_curves=self.enters_by_auto)

    def _check_no_cycle(self, measure: str, enter: float, remove: float) -> None:
        if self.direction == "both" and can_cycle(measure, enter, remove):
            raise ValueError(
                f"With {measure}_enter={enter} and {measure}_remove={remove}, a term could enter "
                f"and leave in an endless cycle. Make {measure}_remove "
                f"{'at most' if measure == 'f' else 'at least'} {measure}_enter."
            )

    def _thresholds(self, auto: AutoThreshold) -> tuple[str, float, float]:
        if self.criterion != "f":
            return self.criterion, 0.0, 0.0
        if given := [float(f) for f in (self.f_enter, self.f_remove) if f is not None]:
            return "f", given[0], given[-1]
        if self.p_enter is None and self.direction != "backward":
            raise ValueError("p_enter is None. Give p_enter or f_enter, or choose a criterion.")
        enter = auto.p_enter if self.p_enter == "auto" else float(self.p_enter or 0)
        if self.p_remove is not None:
            return "p", enter, float(self.p_remove)
        return "p", enter, 2 * enter if self.enters_by_auto else max(0.1, enter)

    def _generated_thresholds(
        self, auto: AutoThreshold, enter: float, remove: float
    ) -> tuple[float, float] | None:
        """Return the generated terms' own p to enter and to remove, if they have any."""
        if self.generated_share is not None:
            enter, remove = enter * self.generated_share, remove * self.generated_share
        elif self.p_enter == "auto":
            enter, remove = auto.generated_p_enter, 2 * auto.generated_p_enter
        else:
            return None
        # Tuning sets a backward search's p_remove, and scales it like any tuned threshold.
        is_tuned = self.direction == "backward" and self.p_remove == self.p_enter
        if self.p_remove is not None and not is_tuned:
            remove = float(self.p_remove)
        return min(enter, 1.0), min(remove, 1.0)

    def rule(self, terms: Terms, auto: AutoThreshold) -> Rule:
        include = _with_parents(terms.find(self.include, "include"), terms)
        start = include | _with_parents(terms.find(self.start, "start"), terms)
        if self.direction == "backward" and self.start is None:
            start = frozenset(range(len(terms)))
        limit = math.inf if self.max_features is None else self.max_features
        if len(fixed := start if self.direction == "forward" else include) > limit:
            raise ValueError(
                f"max_features={limit}, but include and start keep {len(fixed)} terms in the "
                "model. Raise max_features or force fewer."
            )
        requires = self._hierarchy(terms, start)
        measure, enter, remove = self._thresholds(auto)
        self._check_no_cycle(measure, enter, remove)
        auto_parents, own = brought_by(terms), None
        if (
            auto_parents
            and measure == "p"
            and (own := self._generated_thresholds(auto, enter, remove))
        ):
            self._check_no_cycle(measure, *own)
        generated_enter, generated_remove = own or (None, None)
        return Rule(
            direction=self.direction,
            measure=measure,
            enter=enter,
            remove=remove,
            start=start,
            include=include,
            requires=requires,
            max_terms=limit,
            max_vif=self.max_vif,
            auto_parents=auto_parents,
            generated_enter=generated_enter,
            generated_remove=generated_remove,
            parents=terms.parents,
            signs=self._signs(terms),
        )

    def _signs(self, terms: Terms) -> dict[int, int]:
        """A coefficient's name stands for itself, and a term's for all its coefficients."""
        if not self.signs:
            return {}
        by_name = {name: j for j, name in enumerate(terms.coding.column_names())}
        signs: dict[int, int] = {}
        for name, sign in self.signs.items():
            is_column = isinstance(name, str) and name in by_name
            found = (
                [by_name[name]]
                if is_column
                else terms.columns.columns_of(terms.find(name, "signs"))
            )
            signs |= dict.fromkeys(map(int, found), int(sign))
        return signs

    def _hierarchy(self, terms: Terms, start: frozenset[int]) -> dict[int, frozenset[int]]:
        requires = dict(terms.parents)
        if not self.requires and not terms.groups:
            return requires
        for key, needs in (self.requires or {}).items():
            for term in terms.find(key, "requires"):
                requires[term] = terms.find(needs, "requires").union(requires.get(term, ()))
        try:
            TopologicalSorter(requires).prepare()
        except CycleError as error:
            raise ValueError(
                f"requires is circular: {quoted(terms.names(error.args[1]))}, so none of these "
                "could enter first. Use feature_groups to make them enter together."
            ) from None
        for term in start & requires.keys():
            if absent := requires[term] - start:
                raise ValueError(
                    f"{quoted(terms.names([term]))} begins in the model but requires "
                    f"{quoted(terms.names(absent))}. Add that to include or start."
                )
        return requires


def brought_by(terms: Terms) -> dict[int, frozenset[int]]:
    """Return the parents of each generated term."""
    return {term: terms.parents.get(term, frozenset()) for term in terms.generated}


def _with_parents(named: frozenset[int], terms: Terms) -> frozenset[int]:
    return named.union(*(terms.parents.get(term, ()) for term in named))
