"""What the selectors share: their attributes, their tables, and the transform."""

from collections.abc import Sequence
from contextlib import AbstractContextManager
from dataclasses import replace
from functools import cached_property, partial
from numbers import Number
from typing import Any, ClassVar, Self, get_args

import narwhals.stable.v2 as nw
import numpy as np
import pandas as pd
from scipy import sparse
from sklearn import get_config
from sklearn.feature_selection import SelectorMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from ..._data.design.coding import Coding
from ..._data.design.products import main_effects
from ..._data.design.terms import Terms
from ..._data.design.to_formula import to_formula
from ..._data.output.transform import ColumnTransform, to_matrix
from ..._data.reading.sample import Sample
from ..._data.sources import MemorySource, Source, open_source
from ..._data.sources.check_columns import open_like
from ..._data.table.levels import Factor
from ..._data.table.schema import Schema
from ..._linalg.arrays import Array, Sparse
from ..._linalg.threads import serial_blas
from ..._model import from_estimator
from ..._model.moments import Moments
from ..._model.parameters.checks import check_choice
from ..._model.parameters.choices import Output, OutputContainer, Target
from ..._model.parameters.fit_options import FitOptions, fit_options, from_parameters
from ..._model.parameters.search_options import SearchOptions
from ..._model.progress import progress, silence
from ..._model.regression.base import Model
from ..._model.regression.limits import NO_LIMITS, limits_for
from ..._model.regression.predictor import Predictor
from ..._model.resampling.stability import stability_table
from ..._model.selection import tables
from ..._model.selection.selection import Search, Selection, select
from ..._model.storage.selection import read_selection, write_selection
from ..base import parameter_names, store
from ..predictor import ModelMixin
from ..regressions.base import Regression
from ..regressions.estimates import EstimatesMixin
from ..regressions.linear import FTestLinearRegression


# scikit-learn's wrapper for set_output would compute a lazy result, and lose the categories.
class Selector(SelectorMixin, EstimatesMixin, ModelMixin, auto_wrap_output_keys=None):
    """A transformer whose fit is the record ``selection_``."""

    output: str
    verbose: int
    feature_groups: Any
    support_: Array
    order_: Array
    moments_: Moments | None
    selection_: Selection
    _regression_parameters: dict[str, Any]
    _container: OutputContainer | None = None
    _search_options_kind: ClassVar[type[SearchOptions]] = SearchOptions
    _regression_kind: ClassVar[type[Regression]] = FTestLinearRegression

    def _checked_search_options(self) -> SearchOptions:
        check_choice(self.output, "output", get_args(Output))
        for name in ("interactions", "curves"):
            switch = getattr(self, name)
            # As a position, 0 would switch one column on, and 2 could be meant as a degree.
            if isinstance(switch, Number) and not isinstance(switch, bool):
                raise ValueError(f"{name} must be True, False or a list of columns; got {switch}.")
        if hasattr(self, "target"):
            check_choice(self.target, "target", get_args(Target))
        search_options = from_parameters(self._search_options_kind, self)
        search_options.check()
        return search_options

    def _progress(self) -> AbstractContextManager[None]:
        return progress("Preparing the candidates", at_once=bool(self.verbose))

    def _search(
        self, data: Source | Moments, options: FitOptions, is_partial: bool = False
    ) -> Selection:
        # The first chunks may be too short for the starting model, and must not be lost.
        return select(data, options, self._checked_search_options(), is_partial=is_partial)

    def _fit(
        self, data: Source | Moments, options: FitOptions, *, is_partial: bool = False
    ) -> Self:
        with self._progress():
            self._store(self._search(data, options, is_partial), options)
        if self._predictor.carried and isinstance(data, Source):
            self._count_carried(nw.from_native(data.header).columns)
        return self

    def _count_carried(self, columns: Sequence[str]) -> None:
        """Count absorbed columns or an exposure as chosen inputs, so that masks index X."""
        candidates = self._predictor.schema.names()
        names = pd.Index(columns, dtype=object)
        names = names[names.isin([*candidates, *self._predictor.carried])]
        places, support = names.get_indexer(candidates), names.isin(self._predictor.carried)
        support[places] |= self.support_
        self.__dict__.update(
            support_=support, feature_names_in_=names.to_numpy(), n_features_in_=len(names)
        )
        if "order_" in vars(self):
            self.order_ = places[self.order_]

    def _fit_of_rows(self) -> Search:
        """Return the search, to be run quietly on parts of a table that is read once."""
        self._checked_search_options()
        return partial(_search_rows, type(self)(**self.get_params(deep=False)))

    def _store(self, selection: Selection, options: FitOptions, **more: Any) -> Self:
        rule, predictor = selection.rule, selection.predictor
        attributes: dict[str, Any] = {"moments_": selection.moments, "selection_": selection}
        if selection.has_steps:
            attributes |= {
                "order_": np.array(selection.order, dtype=np.intp),
                "p_enter_": rule.enter if rule.measure == "p" else None,
                "p_remove_": rule.remove if rule.measure == "p" else None,
                "stop_reason_": str(selection.path.stop),
            }
        if selection.targets.classes is not None:
            attributes["classes_"] = pd.Index(selection.targets.classes.levels).to_numpy()
        if selection.model is None:  # Its coded output still holds the inputs to their ranges.
            limits = limits_for(selection.chosen_moments, options)
            predictor = replace(predictor, limits=limits)
        self._store_predictor(predictor, options, **attributes, **more)
        return self

    @cached_property
    def estimator_(self) -> Regression:
        if not self.__sklearn_is_fitted__():
            raise AttributeError("There is no estimator_ until fit is called.")
        predictor, own = self._predictor, self._regression_parameters
        if predictor.line is None:
            raise AttributeError(self.selection_.describe_lack("A fitted regression"))
        coding = _regression_coding(predictor)
        formula = to_formula(coding, own["formula"])
        # The formula lists the chosen indicators, and a refit must add no others.
        missing = "impute" if formula and own["missing"] == "indicator" else own["missing"]
        own = own | {"formula": formula, "missing": missing, "clip": predictor.limits != NO_LIMITS}
        regression = self._regression_kind(**own)
        if self._lacks_inference():
            regression._store_predictor(predictor.with_coding(coding))  # noqa: SLF001
        else:
            model = self.selection_.require_model("estimator_")
            terms = replace(model.terms, coding=coding) if predictor.positions else Terms.of(coding)
            regression._store_model(replace(model, terms=terms))  # noqa: SLF001
        return regression

    def _write_fit(self) -> dict[str, Any]:
        # moments_ also knows the formula that partial_fit must go on with.
        return write_selection(replace(self._selection(), moments=self.moments_))

    def _read_fit(self, body: dict[str, Any]) -> None:
        self._store(read_selection(body), from_estimator.options_of(self))

    def _store_predictor(
        self, predictor: Predictor, options: FitOptions | None = None, **more: Any
    ) -> None:
        support = np.zeros(predictor.schema.n_inputs, dtype=bool)
        support.put(predictor.positions or [], True)
        # estimator_ is built when it is first read, and the parameters may be set before then.
        own = vars(self) | {"fit_intercept": (options or fit_options(self)).intercept}
        own["exposure"] = predictor.exposure  # Its formula has no offset.
        kind: type = self._regression_kind
        parameters = {name: own[name] for name in parameter_names(kind) if name in own}
        store(self, predictor, {"support_": support, "_regression_parameters": parameters} | more)

    def _write_extras(self) -> dict[str, Any]:
        columns = self.feature_names_in_.tolist() if self._predictor.carried else None
        return {"set_output": self._container, "groups_column": self._groups, "columns": columns}

    def _read_extras(self, body: dict[str, Any]) -> None:
        self.set_output(transform=body["set_output"])
        self._groups = body["groups_column"]
        if carried := self._predictor.carried:
            self._count_carried(body.get("columns") or [*self.feature_names_in_, *carried])

    def _selection(self) -> Selection:
        # Not a property, which dir() would read, and so raise if there is no inference.
        from_estimator.record_of(self)
        return self.selection_

    def _model(self) -> Model:
        self._selection().require_model("This method")
        return self.estimator_.model_

    def step_table(self) -> pd.DataFrame:
        """Return a row for each step, numbered from 1.

        Returns
        -------
        DataFrame
            ``action feature df f p`` of the step, then ``r2 r2_change adj_r2 residual_std aic
            bic`` of the model that it leads to. ``p`` is not adjusted for selection. Classes and
            several targets add ``df_num df_den partial_wilks wilks ascc``, and have Rao's F.
            Beyond two classes, they have no R² and no ``residual_std``. A logistic search gives
            ``action feature df chi2 p deviance aic bic``, with each step's likelihood-ratio test.
            So does one of counts or amounts, with ``f`` for ``chi2`` if it has a dispersion.
        """
        return tables.step_table(self._selection())

    def excluded_table(self) -> pd.DataFrame:
        """Test each term left out, as if it were added to the chosen model.

        Returns
        -------
        DataFrame
            ``df f p partial_r tolerance``. For a term of several columns, ``partial_r`` has no
            sign and ``tolerance`` is 1 / GVIF. Classes and several targets add ``df_num df_den
            partial_wilks wilks``, and beyond two classes have no ``partial_r``. A logistic search
            gives ``df chi2 p tolerance``, with score tests, as does one of counts or amounts.
        """
        return tables.excluded_table(self._selection())

    def stability_table(
        self,
        X: Any,
        y: Any = None,
        *,
        n_splits: int = 50,
        random_state: Any = None,
        n_jobs: int | None = None,
        sample_weight: Any = None,
        groups: Any = None,
    ) -> pd.DataFrame:
        """Select on random halves of the rows, and test the chosen terms on the other halves.

        The tests allow more columns than rows, and unequal variances. The selector need not
        be fitted, and is not changed.

        Parameters
        ----------
        X : DataFrame, array or sparse matrix
            The candidates.
        y : array-like or str
            The target, as in `fit`.
        n_splits : int, default=50
            The number of random splits.
        random_state : int or RandomState, optional
            Seeds the splits.
        n_jobs : int, optional
            How many splits run at once. The result does not depend on it.
        sample_weight : array-like of shape (n_samples,) or str, optional
            Weights. The observations that a frequency stands for are split one by one.
        groups : array-like of shape (n_samples,) or str, optional
            Each row's cluster, or the name of that column; by default, the name given to `fit`.
            Clusters stay whole, and the tests have clustered errors, whatever ``cov_type`` is.

        Returns
        -------
        DataFrame
            For each candidate term, ``frequency`` is the share of halves that chose it. In each
            split, a chosen term gets its HC3 or clustered p-value times the number chosen, and a
            term that is not chosen or cannot be tested gets 1. ``p_split`` is twice the median,
            at most 1. It is NaN for classes and several targets, and with Newey-West errors.

        Examples
        --------
        >>> from sklearn.datasets import load_diabetes
        >>> from sklearn_ftest import FTestForwardSelector
        >>> X, y = load_diabetes(return_X_y=True, as_frame=True)
        >>> table = FTestForwardSelector().stability_table(X, y, random_state=0)
        >>> table.index[table.p_split < 0.001].tolist()
        ['bmi', 's5']
        """
        options = fit_options(self)
        sample = self._to_resample(X, y, sample_weight, groups, "stability_table")
        search, joined = self._fit_of_rows(), self.feature_groups
        with progress("Preparing the candidates"):
            return stability_table(sample, search, options, joined, n_splits, random_state, n_jobs)

    def _get_support_mask(self) -> Array:
        check_is_fitted(self)
        return self.support_

    def _column_transform(self, container: str = "default") -> ColumnTransform:
        record, is_coded = self._predictor, self.output != "input"
        new_rows = record.new_rows(from_estimator.options_of(self))
        positions = record.positions or []
        chosen = self.feature_names_in_[self.support_] if record.carried and not is_coded else ()
        absorbed = {name: j for j, name in enumerate(chosen) if name in record.carried}
        return ColumnTransform(record.schema, positions, new_rows, is_coded, container, absorbed)

    def set_output(self, *, transform: OutputContainer | None = None) -> Self:
        """Choose what `transform` returns.

        Parameters
        ----------
        transform : {"default", "pandas", "polars"}, optional
            ``"default"`` keeps the kind of X. None changes nothing.

        Returns
        -------
        self
        """
        if transform is not None:
            check_choice(transform, "transform", get_args(OutputContainer))
            self._container = transform
        return self

    def __sklearn_clone__(self) -> Self:
        return super().__sklearn_clone__().set_output(transform=self._container)

    def transform(self, X: Any) -> Any:
        """Return the chosen columns, in the order that they had in `fit`.

        Parameters
        ----------
        X : DataFrame, array, sparse matrix, lazy table or stream
            A table needs only the chosen columns, in any order. An array needs all that `fit` saw.

        Returns
        -------
        Same kind as X
            The input columns, or with ``output="coded"`` their design columns. If nothing was
            chosen, one column of ones named ``constant``. No row is ever dropped. Whatever
            ``set_output`` says, Dask input and a LazyFrame stay lazy, and a DuckDB relation or
            an Arrow stream gives an Arrow table. A chosen ``missing(x)`` follows the input columns.
            ``output="matrix"`` gives the design columns as an array of floats, whatever
            ``set_output`` says: sparse if ``"coded"`` would be, and a Dask array for Dask input.
        """
        source = open_like(self, self._fitted().needed, X)
        is_matrix = self.output == "matrix"
        container = "array" if is_matrix else self._container or get_config()["transform_output"]
        column_transform = self._column_transform("default" if source.is_lazy else container)
        source.absorb = tuple(column_transform.absorbed)
        columns = source.map(column_transform, len(column_transform.names()))
        return to_matrix(columns) if is_matrix else columns

    def fit_transform(self, X: Any, y: Any = None, **fit_params: Any) -> Any:
        """Fit, and return the chosen columns of X.

        Parameters
        ----------
        X, y, **fit_params
            As in `fit`.

        Returns
        -------
        Same kind as X
        """
        open_source(X).require_rereading("fit_transform")
        return self.fit(X, y, **fit_params).transform(X)

    def inverse_transform(self, X: Any) -> Array | Sparse:
        """Put transformed columns back in their places, with zeros for the others.

        Parameters
        ----------
        X : array-like or sparse matrix
            The result of `transform`.

        Returns
        -------
        ndarray or sparse matrix of shape (n_samples, n_features)
        """
        check_is_fitted(self)
        if self.output != "input" and self.support_.any():
            coding = self._predictor.coding
            has_levels = coding.factors or self._predictor.carried
            if has_levels or coding.products != main_effects(coding.schema.names()):
                raise ValueError(
                    f'inverse_transform cannot undo output="{self.output}" for category columns, '
                    'or for terms other than the input columns in their order. Use output="input".'
                )
        # Indicators, or the constant, follow the input columns.
        n_added = len(self._predictor.coding.indicated) if self._predictor.positions else 1
        # For sparse input, scikit-learn calls this again, on a row that is already cut.
        if n_added and np.shape(X)[1] == self.support_.sum() + n_added:
            X = (X.tocsr() if sparse.issparse(X) else np.asarray(X))[:, :-n_added]
        if self.support_.any():
            return super().inverse_transform(X)
        shape = np.shape(X)[0], len(self.support_)
        return sparse.csr_array(shape) if sparse.issparse(X) else np.zeros(shape)

    def get_feature_names_out(self, input_features: Any = None) -> Array:
        """Return the names of the columns that `transform` gives.

        Parameters
        ----------
        input_features : array-like of str, optional
            Names for the input columns, which must agree with any seen in `fit`.

        Returns
        -------
        ndarray of str
        """
        absorbed = self._fitted().carried
        set_aside = self._predictor.schema.set_aside.difference(absorbed)
        if input_features is not None and set_aside:
            input_features = [name for name in input_features if name not in set_aside]
        chosen = [n for n in super().get_feature_names_out(input_features) if n not in absorbed]
        return np.array(self._column_transform().names(chosen), dtype=object)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.transformer_tags.preserves_dtype = ["float64"]
        if self.output == "input":
            tags.transformer_tags.preserves_dtype.append("float32")
        return tags


@serial_blas
def _search_rows(selector: Selector, sample: Sample, options: FitOptions) -> Selection:
    with silence():
        return selector._search(MemorySource.of(sample), options)  # noqa: SLF001


def _regression_coding(predictor: Predictor) -> Coding:
    """Return how ``estimator_`` reads rows."""
    table, coding = predictor.schema, predictor.coding
    if not predictor.positions:
        # It takes what `transform` then gives: one column, which adds nothing to a model.
        labels = None if table.labels is None else ("constant",)
        factors = {0: Factor((1.0,), (1,))}
        return Coding(Schema(1, labels, factors, set_aside=frozenset(predictor.carried)))
    if (imputation := coding.schema.imputation) and imputation.indicated:
        # `transform` appends only the indicators that were chosen.
        imputation = replace(imputation, indicated=frozenset(coding.indicated))
        coding = replace(coding, schema=replace(coding.schema, imputation=imputation))
    if table.labels is None:
        return coding
    # It takes the whole table too, and ignores the columns that were not chosen.
    others = table.set_aside.union(table.labels).difference(coding.schema.names())
    return replace(coding, schema=replace(coding.schema, set_aside=others))
