"""The words that summaries of counts and amounts add, and those that they replace."""

_BY_DEVIANCE = (
    "F is the fall in deviance for each df, over the larger model's dispersion",
    "F 値は、自由度あたりの逸脱度の減少を、大きい方のモデルの分散パラメータで割った値",
)

LOG_LINEAR_WORDS = {
    "ratio": ("Ratio", "比"),
    "family_poisson": ("Family: Poisson, with a log link", "分布族: ポアソン(対数リンク)"),
    "family_quasipoisson": (
        "Family: quasi-Poisson, with a log link",
        "分布族: 擬似ポアソン(対数リンク)",
    ),
    "family_gamma": ("Family: gamma, with a log link", "分布族: ガンマ(対数リンク)"),
    "family_tweedie": (
        "Family: Tweedie of power {0:g}, with a log link",
        "分布族: Tweedie(指数 {0:g}、対数リンク)",
    ),
    "exposure": ("Exposure: {0}, whose log is the offset", "曝露量: {0}(対数をオフセットとする)"),
    "overdispersed": (
        "Overdispersed: Pearson's statistic is {0:.3g} times its df, so errors and p-values are "
        "too small",
        "過分散: Pearson 統計量が自由度の {0:.3g} 倍あるため、標準誤差と p 値は小さく出る",
    ),
    "dispersion": ("Dispersion (Pearson's): {0}", "分散パラメータ(Pearson): {0}"),
    "deviance_steps": _BY_DEVIANCE,
    "by_f:ratio_tests": _BY_DEVIANCE,
    "by_f:score_steps": (
        "Entries are ranked by the score test, and must pass the F test of a refit too",
        "投入の順位はスコア検定で決め、再推定による F 検定でも基準を満たすことを求める",
    ),
    "by_f:wald_without_rows": (
        "Wald tests, since a large model keeps no rows; summary(X, y) tests the fall in deviance",
        "大きなモデルはデータを保持しないため Wald 検定による(逸脱度の検定は summary(X, y))",
    ),
    "log_linear:regression_title": (
        "Log-link regression of {target}",
        "対数リンクの回帰分析(目的変数: {target})",
    ),
    "log_linear:selection_title": (
        "{method} for a log-link regression of {target}",
        "{method}による対数リンクの回帰分析(目的変数: {target})",
    ),
    "log_linear:predicted": ("E({0})", "E({0})"),
    "pearson_test": (
        "Pearson's test of Poisson variance: {0} on {1} DF,  p-value: {2}",
        "過分散の Pearson カイ二乗値: {0}(自由度 {1}),  p値: {2}",
    ),
    "log_linear:independent": (
        "Pearson's test takes the observations as independent",
        "Pearson 検定は各ケースを独立とみなしている",
    ),
    "log_linear:pseudo_r2": ("Share of deviance explained: {0}", "逸脱度の説明率: {0}"),
    "log_linear:separated": (
        "No finite estimates exist, since the target is always 0 in rows marked by: {0}",
        "目的変数が常に 0 のため、有限の推定値がない変数・水準: {0}",
    ),
    "log_linear:two_values": (
        "The target has two values: if 0 and 1, these are risk ratios, which need robust errors",
        "目的変数が 2 値である(0 と 1 ならば比はリスク比で、頑健標準誤差が必要)",
    ),
    "log_linear:robust_steps": (
        "Each step has the robust Wald test of its term",
        "各ステップは、大きい方のモデルにおける頑健な Wald 検定による",
    ),
    "log_linear:precision": ("Weights: prior (n = {0})", "重み: 事前の重み(n = {0})"),
    "log_linear:uncentred": (
        "No intercept: the null model has a mean of 1, for each unit of any exposure",
        "切片なし: 帰無モデルの平均は 1(曝露量があれば、その 1 単位あたり)",
    ),
}
