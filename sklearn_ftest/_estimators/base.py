"""What the estimators share: the ways to fit, and storing a fit whole."""

from dataclasses import replace
from functools import cache
from inspect import isfunction, signature
from typing import Any, ClassVar, Self

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from .._data.reading.target import check_kind, sklearn_order
from .._data.sources import Source
from .._data.sources.check_columns import open_like
from .._linalg.threads import serial_blas
from .._model.from_estimator import WITHOUT_INFERENCE, options_of
from .._model.moments import Moments, SizeCheck, check_levels
from .._model.parameters.fit_options import FitOptions, fit_options
from .._model.regression.covariance import check_second_pass
from .._model.regression.predictor import Predictor
from .._model.storage.envelope import dumps
from .._model.storage.parameters import read_parameters, write_parameters
from .._model.storage.regression import read_predictor, write_predictor
from .._model.summarising import check_design_spec, check_target, with_chunk


def _is_ours(kind: type) -> bool:
    return kind.__module__.startswith("sklearn_ftest.")


@cache
def parameter_names(kind: type) -> tuple[str, ...]:
    return tuple(signature(kind).parameters)


class TableEstimator(BaseEstimator):
    """An estimator that reads raw tables. `store` sets its fit."""

    missing: str
    _predictor: Predictor

    def __init_subclass__(cls, **kwargs: Any) -> None:
        """Hold BLAS to one thread throughout each public method."""
        for name, method in list(vars(cls).items()):
            if _is_ours(cls) and isfunction(method) and not name.startswith("_"):
                setattr(cls, name, serial_blas(method))
        super().__init_subclass__(**kwargs)

    def __sklearn_is_fitted__(self) -> bool:
        return "_predictor" in vars(self)

    def _fitted(self) -> Predictor:
        if not self.__sklearn_is_fitted__():
            check_is_fitted(self)
        return self._predictor

    def _lacks_inference(self) -> bool:
        return self.__sklearn_is_fitted__() and not vars(self).keys() & {"model_", "selection_"}

    def __getattr__(self, name: str) -> Any:
        if name.endswith("_") and not name.startswith("_") and self._lacks_inference():
            raise AttributeError(f"There is no {name}. {WITHOUT_INFERENCE}")
        return object.__getattribute__(self, name)

    @serial_blas
    def to_json(self, inference: bool = True) -> str:
        """Store the fitted estimator as text, which `from_json` opens in any later release.

        Parameters
        ----------
        inference : bool, default=True
            False keeps only what ``predict``, ``score`` and ``transform`` need.

        Returns
        -------
        str
            Strict JSON. A ``cv`` that is not a number is left out.
        """
        predictor = self._fitted()
        if not isinstance(inference, bool | np.bool_):
            raise TypeError(
                f"inference must be True or False; got {inference!r}. to_json returns text: to "
                "save it, use Path(name).write_text(estimator.to_json())."
            )
        public = next(filter(_is_ours, type(self).__mro__))
        parameters = {name: getattr(self, name) for name in parameter_names(public)}
        parameters["formula"] = options_of(self).formula
        body = {"parameters": write_parameters(parameters), "inference": bool(inference)}
        body["fit"] = self._write_fit() if inference else write_predictor(predictor)
        return dumps(public.__name__, body | self._write_extras())

    def _read(self, body: dict[str, Any]) -> Self:
        """Take the parameters and the fit that `to_json` stored."""
        self.set_params(**read_parameters(body["parameters"]))
        if body["inference"]:
            self._read_fit(body["fit"])
        else:
            self._store_predictor(read_predictor(body["fit"]))
        self._read_extras(body)
        return self

    def _write_fit(self) -> dict[str, Any]:
        raise NotImplementedError

    def _read_fit(self, body: dict[str, Any]) -> None:
        raise NotImplementedError

    def _store_predictor(self, predictor: Predictor) -> None:
        raise NotImplementedError

    def _write_extras(self) -> dict[str, Any]:
        """Return what is stored beside the fit, with or without inference."""
        return {}

    def _read_extras(self, body: dict[str, Any]) -> None:
        """Take back what `_write_extras` gave."""

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        tags.input_tags.allow_nan = self.missing != "raise"
        tags.target_tags.required = True
        return tags


def store(estimator: TableEstimator, predictor: Predictor, attributes: dict[str, Any]) -> None:
    """Set all of a fit's attributes at once, so that a fit that fails changes nothing."""
    schema, attributes["_predictor"] = predictor.schema, predictor
    attributes["n_features_in_"] = schema.n_inputs
    attributes["ignored_"] = schema.ignored_by_name
    attributes["_formula"] = vars(estimator)["formula"]
    attributes.setdefault("_groups", None)
    if schema.labels is not None:
        attributes["feature_names_in_"] = np.array(schema.labels, dtype=object)
    if predictor.classes is not None:
        attributes["classes_"] = predictor.classes[sklearn_order(predictor.classes)]
        attributes["event_"] = predictor.classes[1]
    moments = attributes.get("moments_")
    if moments and moments.coding.product_list is not None and moments.design_spec.is_plain:
        attributes["moments_"] = replace(moments, design_spec=fit_options(estimator).design_spec)
    for name in ("estimator_", "classes_", "feature_names_in_"):
        estimator.__dict__.pop(name, None)
    estimator.__dict__.update(attributes)


class RowsEstimator(TableEstimator):
    """An estimator that is fitted from rows alone, with no splitter."""

    # Groups that are routed to a splitter must pass by an estimator that did not ask for them.
    __metadata_request__fit: ClassVar[dict[str, bool]] = {"groups": False}

    def _fit(self, data: Source, options: FitOptions) -> Self:
        raise NotImplementedError

    def fit(self, X: Any, y: Any = None, sample_weight: Any = None, groups: Any = None) -> Self:
        """Fit on rows.

        Parameters
        ----------
        X : DataFrame, array, sparse matrix, lazy table or stream
            The predictors.
        y : array-like of shape (n_samples,) or str
            The target, or the name of its column in X. A named column is not a predictor,
            and is ignored in tables passed later. Not needed if ``formula`` names it.
            A logistic model takes two classes of any type. The other selectors also take
            classes, several columns of numbers, or a list of their names.
        sample_weight : array-like of shape (n_samples,) or str, optional
            Weights, of the kind that ``weight_type`` names, or the name of their column.
        groups : array-like of shape (n_samples,) or (n_samples, 2), str or list of str, optional
            For ``cov_type="cluster"``, each row's cluster, or the name of that column. Two
            columns, as in ``["firm", "year"]``, give two-way clusters.

        Returns
        -------
        self
        """
        options = fit_options(self)
        options.check_unused(groups)
        self._fit(options.open(X, y, sample_weight, groups=groups), options)
        self._groups = groups if isinstance(groups, str) else None
        return self


class MomentsEstimator(RowsEstimator):
    """An estimator that can also be fitted from moments, or chunk by chunk."""

    moments_: Moments | None

    def _fit(
        self, data: Source | Moments, options: FitOptions, *, is_partial: bool = False
    ) -> Self:
        raise NotImplementedError

    def _size_check(self) -> SizeCheck | None:
        return None

    def fit_moments(self, moments: Moments) -> Self:
        """Fit from moments instead of rows.

        Parameters
        ----------
        moments : Moments
            A summary of the rows. If ``formula`` names a target, theirs must be it, or unnamed.

        Returns
        -------
        self
        """
        if not isinstance(moments, Moments):
            raise TypeError(f"fit_moments takes a Moments, not {type(moments).__name__}.")
        check_levels(moments)
        options = fit_options(self)
        check_kind(moments.targets, options.target)
        check_target(moments, options.formula)
        design_spec = options.design_spec
        if not (design_spec.is_plain or moments.design_spec.is_plain):
            check_design_spec(moments, design_spec)
        return self._fit(moments, options)

    def partial_fit(self, X: Any, y: Any = None, sample_weight: Any = None) -> Self:
        """Add a chunk of rows, and fit on all the rows so far.

        A chunk that is refused changes nothing. The first chunk fixes the columns, and the
        levels of each category: those that its type declares, or else those that it holds.

        Parameters
        ----------
        X : DataFrame, array, sparse matrix, lazy table or stream
            The chunk's predictors.
        y : array-like of shape (n_samples,) or str
            Its target, or the name of that column.
        sample_weight : array-like of shape (n_samples,) or str, optional
            Its weights, or the name of that column.

        Returns
        -------
        self
        """
        if self._lacks_inference():
            raise ValueError(WITHOUT_INFERENCE)
        earlier, options = getattr(self, "moments_", None), fit_options(self)
        check_second_pass(None, options)  # Before a stream is used up.
        if not self.__sklearn_is_fitted__():
            source = options.open(X, y, sample_weight, is_chunk=True)
        elif earlier is not None:
            check_design_spec(earlier, options.design_spec)
            schema, y = self._predictor.schema, options.target_of(y)
            source = open_like(
                self, schema, X, y, sample_weight, is_chunk=True, target=options.target
            )
        else:
            raise ValueError(
                "partial_fit cannot continue this fit, which had too many columns to keep "
                "their moments. Start from a new estimator and use partial_fit for every chunk."
            )
        moments = with_chunk(earlier, source, options.design_spec, self._size_check())
        if not moments.n_samples:
            self.moments_ = moments
            return self
        return self._fit(moments, options, is_partial=True)
