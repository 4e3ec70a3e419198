"""Hierarchical regression, and fitted models side by side."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import pandas as pd
from sklearn.base import clone

from .._data.reading.block_formulas import block_formulas
from .._data.reading.named_columns import names_among
from .._data.sources import open_source
from .._linalg.threads import serial_blas
from .._model import from_estimator
from .._model.inference import nested_models
from .._model.parameters.choices import Language
from .._model.parameters.fit_options import fit_options
from .._model.regression.base import Model
from .._model.selection.selection import Selection
from .._report.detail import Detail
from .._report.formats import Summary
from .._report.summaries.comparison import journal_table
from .._report.translations.summaries import labels_for
from .base import TableEstimator
from .regressions.glm import FTestGLMRegression
from .regressions.linear import FTestLinearRegression
from .regressions.logistic import FTestLogisticRegression


@dataclass(frozen=True, repr=False, kw_only=True)
class ModelComparison(Summary):
    """Models side by side: a `Summary` laid out as a journal's table, with its figures.

    Attributes
    ----------
    coefficients, stderr, pvalues : DataFrame
        A row for each coefficient and a column for each model; NaN where it is not estimated.
    fit : DataFrame
        A row for each model: ``n r2 adj_r2 r2_change f_change p_change aic bic``. Each change
        is from the model before, and the first from a model with no terms. Likelihood models have
        ``n deviance pseudo_r2 chi2_change p_change aic bic``, where the change is a
        likelihood-ratio test, or Wald's under robust errors or Firth's penalty. A family with a
        dispersion has ``f_change`` in its place. Absorbed effects add ``within_r2``.
    """

    coefficients: pd.DataFrame
    stderr: pd.DataFrame
    pvalues: pd.DataFrame
    fit: pd.DataFrame
    _series: nested_models.Series

    def summary(
        self,
        *,
        language: Language = "en",
        digits: int | None = None,
        confidence: float = 0.95,
        columns: Sequence[str] | None = None,
        labels: Mapping[Any, str] | None = None,
        keep: Sequence[str] | None = None,
    ) -> Summary:
        """Return the table in another language, or with other digits, figures, names or terms.

        Parameters
        ----------
        digits : int, optional
            The decimals of every figure. By default, a coefficient has enough for three
            significant digits of its standard error.
        confidence : float, default=0.95
            The level of any intervals.
        columns : list of str, optional
            The figures under each coefficient, as in `FTestLinearRegression.summary`, and the
            rows of `fit` to show. Where it names none of either, those stay as they were.
        language, labels, keep
            As in `FTestLinearRegression.summary`. With ``keep``, the rows of fit are N and the
            R-squareds, unless ``columns`` names others.

        Returns
        -------
        Summary
        """
        detail = Detail(digits, confidence, columns, labels, keep)
        return Summary(*journal_table(self._series, labels_for(language), detail))


@serial_blas
def compare_blocks(
    X: Any,
    y: Any,
    blocks: Any,
    estimator: FTestLinearRegression | FTestLogisticRegression | FTestGLMRegression | None = None,
    *,
    sample_weight: Any = None,
    groups: Any = None,
) -> ModelComparison:
    """Enter blocks of terms in turn, and test what each adds (hierarchical regression).

    Every model is fitted on the same rows. Columns that no block uses are not read.

    Parameters
    ----------
    X : DataFrame, array, sparse matrix or lazy table
        The predictors.
    y : array-like of shape (n_samples,) or str
        The target, or the name of its column in X.
    blocks : list or dict of lists
        Each block's columns, by name or position, or its terms, such as ``"a:b"`` or
        ``"log(c)"``. A dict's keys name the models.
    estimator : FTestLinearRegression, FTestLogisticRegression or FTestGLMRegression, optional
        Gives the model and its options, such as ``missing``, ``weight_type`` and ``cov_type``. With
        a robust covariance, each change is a Wald test in the model that the block enters.
    sample_weight, groups : array-like of shape (n_samples,) or str, optional
        Weights, and the clusters for ``cov_type="cluster"``, or the names of their columns.

    Returns
    -------
    ModelComparison

    Examples
    --------
    >>> from sklearn.datasets import load_diabetes
    >>> from sklearn_ftest import compare_blocks
    >>> X, y = load_diabetes(return_X_y=True, as_frame=True, scaled=False)
    >>> result = compare_blocks(X, y, [["age", "sex"], ["bmi", "bp"]])
    >>> result.fit["r2"].round(2).tolist()
    [0.04, 0.4]
    """
    estimator = FTestLinearRegression() if estimator is None else estimator
    if not isinstance(
        estimator, FTestLinearRegression | FTestLogisticRegression | FTestGLMRegression
    ):
        raise TypeError(
            "estimator must be an FTestLinearRegression, an FTestLogisticRegression or an "
            f"FTestGLMRegression, not {type(estimator).__name__}. To put fitted selectors side by "
            "side, use compare_models."
        )
    if estimator.formula is not None:
        raise ValueError("The blocks give the terms, so the estimator must have formula=None.")
    names, blocks = _named(blocks, "blocks", '[["age", "sex"], ["bmi"]]')
    table = open_source(X, groups=groups)
    table.require_rereading("compare_blocks")
    set_aside = names_among(y, sample_weight, table.groups, fit_options(estimator).exposure)
    formulas = block_formulas(blocks, table.header, set_aside)
    regressions = [clone(estimator).set_params(formula=formula) for formula in formulas]
    # All read the rows as the last model does, so a gap in any block drops its row from each.
    options = fit_options(regressions[-1])
    options.check_unused(groups)
    source = options.open(X, y, sample_weight, groups=groups)
    for regression in reversed(regressions):
        regression.fit(source).model_.check_inference("compare_blocks")
    models = [regression.model_ for regression in regressions]
    later = [nested_models.known_change(*pair) for pair in pairwise(models)]
    changes = [nested_models.first_change(models[0]), *later]
    return _comparison(nested_models.Series(models, [*changes], names, [False] * len(models)))


@serial_blas
def compare_models(models: Any) -> ModelComparison:
    """Put fitted models side by side.

    A change is given only where a model and the one before it have the same family, exposure and
    rows, and the terms of one are among those of the other. Otherwise it is NaN. A number ``k``
    counts as part of the category ``C(k)``.

    Parameters
    ----------
    models : list or dict
        Fitted regressions or selectors. A dict's keys name them.

    Returns
    -------
    ModelComparison

    Examples
    --------
    >>> from sklearn.datasets import load_diabetes
    >>> from sklearn_ftest import FTestLinearRegression, compare_models
    >>> X, y = load_diabetes(return_X_y=True, as_frame=True, scaled=False)
    >>> formulas = ["bmi", "bmi + bp", "s5"]
    >>> models = {f: FTestLinearRegression(formula=f).fit(X, y) for f in formulas}
    >>> compare_models(models).fit["r2_change"].round(3).tolist()
    [0.344, 0.052, nan]
    """
    names, records, are_selected = fitted_models(models, "compare_models")
    later = [nested_models.change_between(*pair) for pair in pairwise(records)]
    changes = [nested_models.first_change(records[0]), *later]
    return _comparison(nested_models.Series(records, changes, names, are_selected))


def fitted_models(models: Any, feature: str) -> tuple[list[str] | None, list[Model], list[bool]]:
    """Return any names of some estimators, their models, and whether each was selected."""
    names, estimators = _named(models, "models", "[first, second]")
    records = []
    for number, estimator in enumerate(estimators, start=1):
        if not isinstance(estimator, TableEstimator):
            raise TypeError(
                f"Model {number} is a {type(estimator).__name__}. {feature} takes this "
                "package's fitted regressions and selectors; of a Pipeline, pass the last step."
            )
        records.append(from_estimator.model_of(estimator, feature))
        records[-1].check_inference(feature)
    return names, records, [isinstance(from_estimator.record_of(e), Selection) for e in estimators]


def _named(items: Any, parameter: str, example: str) -> tuple[list[str] | None, list[Any]]:
    if isinstance(items, str | set) or not isinstance(items, Iterable):
        raise TypeError(f"{parameter} must be a list or a dict, such as {example}.")
    values = list(items.values() if isinstance(items, Mapping) else items)
    if not values:
        raise ValueError(f"{parameter} is empty. Give at least one, as in {example}.")
    return list(map(str, items)) if isinstance(items, Mapping) else None, values


def _comparison(series: nested_models.Series) -> ModelComparison:
    tables = nested_models.estimates(series)
    return ModelComparison(
        *journal_table(series, labels_for("en"), Detail()),
        coefficients=nested_models.side_by_side(series, tables, "coef"),
        stderr=nested_models.side_by_side(series, tables, "stderr"),
        pvalues=nested_models.side_by_side(series, tables, "p"),
        fit=nested_models.fit_table(series),
        _series=series,
    )
