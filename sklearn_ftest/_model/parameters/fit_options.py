"""The parameters that every estimator has."""

from dataclasses import dataclass, field, replace
from numbers import Integral
from typing import Any, TypeVar, get_args

from sklearn.feature_selection import SelectorMixin
from sklearn.utils import check_scalar

from ..._data.design.products import ProductList
from ..._data.formula.expansion import formula_exposure, formula_target, has_intercept
from ..._data.preprocessing.specification import DesignSpec
from ..._data.reading.ignored_columns import Ignoring
from ..._data.sources import Source, open_source
from ..._data.table.schema import as_list
from ..._stats.glm.family import Family
from .checks import check_choice
from .choices import CovType, HandleUnknown, Missing, WeightType

T = TypeVar("T")


@dataclass(frozen=True)
class FitOptions:
    """How rows are read, and how a model is fitted to them."""

    fit_intercept: bool = True
    weight_type: str = "auto"
    missing: str = "raise"
    handle_unknown: str = "warn"
    cov_type: str = "nonrobust"
    formula: str | None = None
    interactions: Any = False
    curves: Any = False
    # The columns that have signs, alone or in a group, get no generated terms.
    signs: Any = None
    feature_groups: Any = None
    min_frequency: int | None = None
    target: str = "single"
    max_lag: int | None = None
    # The terms, if they were learned from other rows.
    product_list: ProductList | None = None
    clip: bool | str = False
    absorb: Any = None
    # None for least squares.
    family: Family | None = None
    exposure: str | None = None
    ignoring: Ignoring = field(default_factory=Ignoring)
    # What a search asks of the design. See `SearchOptions.asking`.
    needs_moments: bool = False
    crosses_curves: bool = False

    def check(self) -> None:
        check_choice(self.fit_intercept, "fit_intercept", (True, False))
        check_choice(self.weight_type, "weight_type", get_args(WeightType))
        check_choice(self.missing, "missing", get_args(Missing))
        check_choice(self.clip, "clip", ("auto", True, False))
        if self.min_frequency is not None:
            check_scalar(self.min_frequency, "min_frequency", Integral, min_val=1)
        check_choice(self.handle_unknown, "handle_unknown", get_args(HandleUnknown))
        check_choice(self.cov_type, "cov_type", ("auto",) * bool(self.family) + get_args(CovType))
        if self.max_lag is not None:
            check_scalar(self.max_lag, "max_lag", Integral, min_val=0)
        if not isinstance(self.exposure, str | None):
            raise TypeError('exposure names a column of X, as in exposure="years". Put it there.')
        if not isinstance(self.formula, str | None):
            raise TypeError(f'formula must be text such as "a + b*c"; got {self.formula!r}.')

    def for_weights(self, weight_type: str | None) -> "FitOptions":
        """Settle ``cov_type="auto"``: weights that are not frequencies are sampling weights."""
        if self.cov_type != "auto":
            return self
        return replace(self, cov_type="HC1" if weight_type == "precision" else "nonrobust")

    @property
    def absorbed(self) -> tuple[str, ...]:
        if self.absorb is None:
            return ()
        names = as_list(self.absorb, "absorb")
        if not all(isinstance(name, str) for name in names):
            raise TypeError(f'absorb takes names of columns, as in ["firm", "year"]; got {names}.')
        return tuple(dict.fromkeys(names))

    @property
    def intercept(self) -> bool:
        if self.absorbed:
            return True  # The effects hold it.
        return bool(self.fit_intercept) and (self.formula is None or has_intercept(self.formula))

    @property
    def design_spec(self) -> DesignSpec:
        weights_count = self.weight_type != "precision"
        imputes = self.missing in ("impute", "indicator")
        return DesignSpec(
            self.formula,
            self.interactions,
            self.curves,
            weights_count,
            imputes,
            self.min_frequency,
            self.product_list,
            needs_moments=self.needs_moments,
            indicates=self.missing == "indicator",
            crosses_curves=self.crosses_curves,
            signs=self.signs,
            feature_groups=self.feature_groups,
        )

    def check_unused(self, groups: Any = None) -> None:
        """Refuse groups or lags that the errors would silently ignore."""
        for name, value, needed in ("groups", groups, "cluster"), ("max_lag", self.max_lag, "HAC"):
            if value is not None and self.cov_type != needed:
                raise ValueError(
                    f"{name} has no effect with cov_type={self.cov_type!r}. Set "
                    f'cov_type="{needed}", or leave {name} out.'
                )

    def target_of(self, y: Any) -> Any:
        """Return y or, if it is not given, the column that the formula names."""
        named = None if self.formula is None else formula_target(self.formula)
        if isinstance(y, str) and named not in (None, y):
            raise ValueError(f"y is {y!r}, but the formula's target is {named!r}. Give only one.")
        return named if y is None else y

    def open(self, X: Any, y: Any, sample_weight: Any = None, **reading: Any) -> Source:
        """Open the rows of a fit."""
        reading |= {"missing": self.missing, "formula": self.formula, "target": self.target}
        reading |= {"absorb": self.absorbed, "are_frequencies": self.weight_type == "frequency"}
        reading |= {"exposure": self.exposure}
        return open_source(X, self.target_of(y), sample_weight, ignoring=self.ignoring, **reading)


def fit_options(estimator: Any) -> FitOptions:
    """Return an estimator's options, among which it hands down its family."""
    given, family = vars(estimator), getattr(estimator, "_family", None)
    named = ("include", "start", "requires", "feature_groups", "interactions")
    ignoring = Ignoring(
        is_selector=isinstance(estimator, SelectorMixin),
        pools_rare_levels=given.get("min_frequency") is not None,
        named_columns=tuple(map(given.get, named)),
    )
    target = {"target": family.target_kind} if family else {}
    options = from_parameters(FitOptions, estimator, family=family, ignoring=ignoring, **target)
    options.check()
    if (offset := formula_exposure(options.formula)) is None:
        return options
    if "exposure" not in given:
        raise ValueError(
            f"The formula has offset(log({offset})), which only a log link has a place for. Use "
            "FTestGLMRegression or FTestGLMSelector, or leave the offset out."
        )
    if options.exposure not in (None, offset):
        raise ValueError(
            f"exposure is {options.exposure!r}, but the formula's is {offset!r}. Give one."
        )
    return replace(options, exposure=offset)


def from_parameters(kind: type[T], estimator: object, **others: Any) -> T:
    """Fill in a dataclass from those of an estimator's parameters that it has fields for."""
    parameters = vars(estimator) | others
    names = kind.__dataclass_fields__  # type: ignore[attr-defined]
    return kind(**{name: parameters[name] for name in names if name in parameters})
