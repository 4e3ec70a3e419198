"""The words that summaries of logistic models add, and those that they replace."""

LOGISTIC_WORDS = {
    "z": ("z value", "z値"),
    "p_of_z": ("Pr(>|z|)", "p値"),
    "chi2": ("Chisq", "カイ二乗値"),
    "p_of_chi2": ("Pr(>Chisq)", "p値"),
    "odds_ratio": ("Odds ratio", "オッズ比"),
    "deviance": ("Deviance", "逸脱度"),
    "event": ("Event: {0}, in {1:,} rows", "イベント: {0}({1:,} ケース)"),
    "event_count": ("Event: {0}, in {1:,} observations", "イベント: {0}(度数 {1:,})"),
    "separated": (
        "The classes are separated, since some rows are predicted without error by: {0}",
        "完全分離または準完全分離(一部のケースを誤りなく予測する変数・水準: {0})",
    ),
    "profiled": (
        "Penalised likelihood-ratio tests (z is the signed root) and profile intervals for: {0}; "
        "any others are Wald's",
        "罰則付き尤度比検定(z は符号付き平方根)とプロファイル区間による係数: {0}(他は Wald 法)",
    ),
    "not_profiled": (
        "These separating coefficients have Wald's tests and intervals, which are poor: {0}",
        "分離のため Wald 法の検定と区間が不正確な係数: {0}",
    ),
    "firth": (
        "Estimates use Firth's penalty; the deviance is the unpenalised one at those estimates",
        "Firth の罰則付き最尤法で推定(逸脱度は、その推定値における罰則なしの値)",
    ),
    "lost": ("NA marks a coefficient with no finite estimate", "NA は有限の推定値がない係数"),
    "not_converged": (
        "The fit has NOT CONVERGED: its estimates and tests are unreliable",
        "推定が収束していないため、推定値と検定は信頼できない",
    ),
    "deviances": (
        "Residual deviance: {0} on {1} degrees of freedom,  Null deviance: {2}",
        "残差逸脱度: {0}(自由度 {1}),  帰無逸脱度: {2}",
    ),
    "pseudo_r2": ("McFadden's R-squared: {0}", "McFadden の擬似決定係数: {0}"),
    "nagelkerke_r2": ("Nagelkerke's R-squared: {0}", "Nagelkerke の擬似決定係数: {0}"),
    "auc_brier": (
        "AUC: {0} (95% CI {1} to {2}),  Brier score: {3}",
        "AUC: {0}(95% 信頼区間 {1}~{2}),  Brier スコア: {3}",
    ),
    "hosmer_lemeshow": (
        "Hosmer-Lemeshow chi-squared: {0} on {1} DF,  p-value: {2}",
        "Hosmer-Lemeshow 検定のカイ二乗値: {0}(自由度 {1}),  p値: {2}",
    ),
    "independent": (
        "The AUC's interval and the Hosmer-Lemeshow test take the observations as independent",
        "AUC の信頼区間と Hosmer-Lemeshow 検定は各ケースを独立とみなしている",
    ),
    "overall_chi2": (
        "Model chi-squared: {0} on {1} DF,  p-value: {2}",
        "モデルのカイ二乗値: {0}(自由度 {1}),  p値: {2}",
    ),
    "ratio_tests": ("Likelihood-ratio tests", "尤度比検定"),
    "penalised_tests": ("Penalised likelihood-ratio tests", "罰則付き尤度比検定"),
    "wald_tests": ("Robust Wald tests", "頑健な Wald 検定"),
    "separating_terms": (
        "A term whose coefficients all separate has the penalised likelihood-ratio test",
        "すべての係数が分離している項は、罰則付き尤度比検定による",
    ),
    "wald_without_rows": (
        "Wald tests, since a large model keeps no rows; summary(X, y) gives likelihood ratios",
        "大きなモデルはデータを保持しないため Wald 検定による(尤度比検定は summary(X, y))",
    ),
    "score_steps": (
        "Entries are ranked by the score test, and must pass the likelihood-ratio test too",
        "投入の順位はスコア検定で決め、尤度比検定でも基準を満たすことを求める",
    ),
    "ratio_steps": (
        "Each step has its likelihood-ratio test, and each term left out its score test",
        "各ステップは尤度比検定、除外された変数はスコア検定による",
    ),
    "two_values": (
        "The target has two values: for probabilities and odds ratios, use "
        "FTestLogisticRegression or FTestLogisticSelector",
        "目的変数が 2 値である(確率やオッズ比には FTestLogisticRegression または "
        "FTestLogisticSelector を使う)",
    ),
    "logistic:regression_title": (
        "Logistic regression of {target}",
        "ロジスティック回帰分析(目的変数: {target})",
    ),
    "logistic:selection_title": (
        "{method} for a logistic regression of {target}",
        "{method}によるロジスティック回帰分析(目的変数: {target})",
    ),
    "logistic:robust_steps": (
        "Each step has the robust Wald test of its term; separated rows add their likelihood ratio",
        "各ステップは、大きい方のモデルにおける頑健な Wald 検定による(分離したケースは尤度比)",
    ),
    "logistic:precision": ("Weights: prior (n = {0})", "重み: 事前の重み(n = {0})"),
    "by_chi2:clusters": ("Clusters: {0}", "クラスター数: {0}"),
    "logistic:uncentred": (
        "No intercept: the null model gives every row a probability of 1/2",
        "切片なし: 帰無モデルの確率はすべて 1/2",
    ),
}
