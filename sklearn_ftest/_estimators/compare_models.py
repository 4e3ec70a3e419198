"""Hierarchical regression, crude and adjusted estimates, and fitted models side by side."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any, Literal

import pandas as pd
from sklearn.base import clone

from .._data.preprocessing.block_formulas import block_formulas
from .._data.reading.named_columns import names_among
from .._data.sources import open_source
from .._data.sources.check_columns import open_like
from .._linalg.threads import serial_blas
from .._model import from_estimator
from .._model.inference import nested_models
from .._model.inference.crude import crude_of
from .._model.parameters.choices import Language
from .._model.parameters.fit_options import fit_options
from .._report.detail import Detail
from .._report.formats import Summary
from .._report.summaries.comparison import journal_table
from .._report.translations.summaries import labels_for
from .pool_models import PooledModel, named, result_of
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
    _detail: Detail

    def summary(
        self,
        *,
        language: Language = "en",
        digits: int | None = None,
        confidence: float = 0.95,
        columns: Sequence[str] | None = None,
        labels: Mapping[Any, str] | None = None,
        keep: Sequence[str] | None = None,
        layout: Literal["stacked", "wide"] | None = None,
        stars: Sequence[float] | None = None,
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
        layout : {"stacked", "wide"}, optional
            "wide" puts each model's figures side by side, with an interval in its estimate's cell
            and a row for each reference level. They are the ratio or coefficient, its interval
            and p, unless ``columns`` names others. It is the default only of `compare_crude`.
        stars : sequence of float, optional
            The levels of one star, two and so on, or ``()`` for none. The default is
            ``(0.05, 0.01, 0.001)``, but none in a wide table that shows p.

        Returns
        -------
        Summary
        """
        labels = self._detail.labels if labels is None else labels
        detail = Detail(
            digits, confidence, columns, labels, keep, layout or self._detail.layout, stars
        )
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
    names, blocks = named(blocks, "blocks", '[["age", "sex"], ["bmi"]]')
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
    results = [nested_models.Result([model]) for model in models]
    return _comparison(nested_models.Series(results, [*changes], names), Detail())


@serial_blas
def compare_models(models: Any) -> ModelComparison:
    """Put fitted models side by side.

    A change is given only where a model and the one before it have the same family, exposure and
    rows, and the terms of one are among those of the other. Otherwise it is NaN. A number ``k``
    counts as part of the category ``C(k)``.

    Parameters
    ----------
    models : list or dict
        Fitted regressions, selectors or pooled models. A dict's keys name them. A pooled model
        has no measures of fit, and no change.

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
    names, models = named(models, "models", "[first, second]")
    results = [
        each._pool if isinstance(each, PooledModel) else result_of(each, "compare_models", i)  # noqa: SLF001
        for i, each in enumerate(models, 1)
    ]
    changes = [nested_models.first_change(results[0].model) if results[0].is_one_fit else None]
    for before, after in pairwise(results):
        are_fits = before.is_one_fit and after.is_one_fit
        changes += [nested_models.change_between(before.model, after.model) if are_fits else None]
    return _comparison(nested_models.Series(results, changes, names), Detail())


@serial_blas
def compare_crude(
    model: Any,
    X: Any,
    y: Any = None,
    sample_weight: Any = None,
    *,
    groups: Any = None,
    labels: Mapping[Any, str] | None = None,
) -> ModelComparison:
    """Put each term's crude estimate beside its adjusted one: a paper's "Table 2".

    A term is fitted alone on the model's rows, with the model's errors, exposure and absorbed
    effects. An interaction brings its main effects, and a number its curve.

    Parameters
    ----------
    model : estimator
        A fitted regression or selector.
    X, y, sample_weight, groups
        As they were given to ``fit``. Clusters that were named there need not be given again.
    labels : dict, optional
        Display names, as in `FTestLinearRegression.summary`.

    Returns
    -------
    ModelComparison
        Of ``"Crude"`` and ``"Adjusted"``, in the wide layout.

    Examples
    --------
    >>> from sklearn.datasets import load_diabetes
    >>> from sklearn_ftest import FTestLinearRegression, compare_crude
    >>> X, y = load_diabetes(return_X_y=True, as_frame=True, scaled=False)
    >>> model = FTestLinearRegression(formula="age + bmi").fit(X, y)
    >>> compare_crude(model, X, y).coefficients.loc["age"].round(2).to_dict()
    {'Crude': 1.1, 'Adjusted': 0.48}
    """
    adjusted, detail = result_of(model, "compare_crude"), Detail(labels=labels, layout="wide")
    options, schema = from_estimator.options_of(model), from_estimator.record_of(model).schema
    options.check_unused(groups)
    if groups is None:
        groups = list(adjusted.model.cluster_names) or None
    if options.absorbed:
        source = options.open(X, y, sample_weight, groups=groups)
    else:
        source = open_like(model, schema, X, options.target_of(y), sample_weight, groups=groups)
    results = [crude_of(adjusted, source, options, schema.names()), adjusted]
    changes = [None, nested_models.first_change(adjusted.model)]
    return _comparison(nested_models.Series(results, changes, ["Crude", "Adjusted"]), detail)


def _comparison(series: nested_models.Series, detail: Detail) -> ModelComparison:
    tables = nested_models.estimates(series)
    return ModelComparison(
        *journal_table(series, labels_for("en"), detail),
        coefficients=nested_models.side_by_side(series, tables, "coef"),
        stderr=nested_models.side_by_side(series, tables, "stderr"),
        pvalues=nested_models.side_by_side(series, tables, "p"),
        fit=nested_models.fit_table(series),
        _series=series,
        _detail=detail,
    )
