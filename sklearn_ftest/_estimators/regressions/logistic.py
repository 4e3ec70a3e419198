"""Logistic regression with its inference table."""

from typing import Any

import numpy as np

from ..._model.glm.model import LikelihoodModel
from ..._model.parameters.choices import Auto, CovType, HandleUnknown, Missing, WeightType
from ..._model.regression.predictor import Line
from ..classifier import BinaryClassifierMixin
from .likelihood import LikelihoodRegression, of_coefficients


class FTestLogisticRegression(BinaryClassifierMixin, LikelihoodRegression):
    """Logistic regression with standard errors, tests and odds ratios.

    The target has two classes of any type. Columns are coded as in `FTestLinearRegression`.
    The fit reads the rows several times, so it takes neither moments nor a one-pass stream.

    Parameters
    ----------
    formula, fit_intercept
        As in `FTestLinearRegression`.
    event : object, optional
        The class whose odds are modelled. By default, the later level of a category type, as in
        R, and otherwise ``classes_[1]``.
    firth : bool or "auto", default="auto"
        Where the classes are separated, even by one rare level, no finite estimate exists.
        ``"auto"`` then uses Firth's penalty, with a warning that names the columns. True always
        uses it. False never does, and reports NaN for the coefficients that diverge.
    cov_type : str, default="auto"
        As in `FTestLinearRegression`, but every test is a z or chi-squared test. ``"auto"`` is
        ``"nonrobust"``, but ``"HC1"`` under weights that are not frequencies.
    max_lag, weight_type, missing, min_frequency, handle_unknown
        As in `FTestLinearRegression`.
    clip : bool, default=False
        Beyond the training range, lets the log odds go on as straight lines do.

    Attributes
    ----------
    classes_ : ndarray of shape (2,)
        The classes, as y gave them, in the order of ``np.unique``.
    event_ : object
        The class that tables, summaries and plots are about.
    coef_ : ndarray of shape (1, n_coefs)
        Each design column's coefficient, in log odds of ``classes_[1]``.
    intercept_ : ndarray of shape (1,)
        The intercept; 0 without one.
    stderr_, zvalues_, pvalues_ : ndarray of shape (n_coefs,)
        Each coefficient's standard error, z and two-sided p, as in `coef_table`.
    intercept_stderr_, intercept_zvalue_, intercept_pvalue_ : float
        The same for the intercept; NaN without one.
    vif_ : ndarray of shape (n_coefs,)
        Variance inflation factors, under the weights of the last iteration.
    deviance_, null_deviance_, pseudo_r2_ : float
        The deviance of the model, that of the intercept alone, and McFadden's R².
    nagelkerke_r2_ : float
        Cox and Snell's R², over the most that it could be.
    firth_ : bool
        Whether Firth's penalty was used.
    aliased_, coef_names_, df_model_, df_resid_, n_samples_, weight_type_, model_
        As in `FTestLinearRegression`.
    aic_, bic_, ignored_, n_features_in_, feature_names_in_
        As in `FTestLinearRegression`.

    Examples
    --------
    >>> from sklearn.datasets import load_breast_cancer
    >>> from sklearn_ftest import FTestLogisticRegression
    >>> X, is_benign = load_breast_cancer(return_X_y=True, as_frame=True)
    >>> X, y = X[["mean radius", "mean texture"]], is_benign.map({0: "malignant", 1: "benign"})
    >>> model = FTestLogisticRegression().fit(X, y)
    >>> model.classes_.tolist()
    ['benign', 'malignant']
    >>> model.coef_table()[["coef", "stderr", "odds_ratio"]].round(3)
                    coef  stderr  odds_ratio
    intercept    -19.849   1.774       0.000
    mean radius    1.057   0.101       2.878
    mean texture   0.218   0.037       1.244
    """

    def __init__(
        self,
        *,
        formula: str | None = None,
        fit_intercept: bool = True,
        event: Any = None,
        firth: bool | Auto = "auto",
        cov_type: CovType | Auto = "auto",
        max_lag: int | None = None,
        weight_type: WeightType = "auto",
        missing: Missing = "raise",
        min_frequency: int | None = None,
        handle_unknown: HandleUnknown = "warn",
        clip: bool | Auto = False,
    ) -> None:
        self.formula = formula
        self.fit_intercept = fit_intercept
        self.event = event
        self.firth = firth
        self.cov_type = cov_type
        self.max_lag = max_lag
        self.weight_type = weight_type
        self.missing = missing
        self.min_frequency = min_frequency
        self.handle_unknown = handle_unknown
        self.clip = clip

    def _equation(self, line: Line, sign: int) -> dict[str, Any]:
        return {"coef_": sign * line.coef[None], "intercept_": np.array([sign * line.intercept])}

    def _figures(self, model: LikelihoodModel) -> dict[str, Any]:
        return super()._figures(model) | {
            "nagelkerke_r2_": model.measures["nagelkerke_r2"],
            "firth_": model.likelihood.is_penalised,
        }

    zvalues_, intercept_zvalue_ = of_coefficients("statistic")
