"""The values that public parameters take, for type checkers and for the checks at run time."""

from typing import Literal, TypeAlias

Auto: TypeAlias = Literal["auto"]
CovType: TypeAlias = Literal["nonrobust", "HC0", "HC1", "HC2", "HC3", "cluster", "HAC"]
Criterion: TypeAlias = Literal["f", "aic", "bic"]
Direction: TypeAlias = Literal["forward", "both", "backward"]
HandleUnknown: TypeAlias = Literal["warn", "error"]
IntervalKind: TypeAlias = Literal["prediction", "mean"]
Language: TypeAlias = Literal["en", "ja"]
Missing: TypeAlias = Literal["raise", "drop", "impute", "indicator"]
Output: TypeAlias = Literal["input", "coded", "matrix"]
OutputContainer: TypeAlias = Literal["default", "pandas", "polars"]
SubsetCriterion: TypeAlias = Literal["bic", "aic", "cp", "adj_r2"]
Target: TypeAlias = Literal["auto", "numeric", "classes"]
WeightType: TypeAlias = Literal["auto", "frequency", "precision"]
FamilyName = Literal["quasipoisson", "poisson", "gamma", "tweedie"]
