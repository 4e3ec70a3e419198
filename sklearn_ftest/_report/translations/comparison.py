"""The words of tables for a paper, in English and Japanese."""

JOURNAL_WORDS = {
    "title": ("Regression models of {0}", "回帰モデルの比較(目的変数: {0})"),
    "model": ("Model {0}", "モデル {0}"),
    "target": ("Target", "目的変数"),
    "n": ("N", "ケース数"),
    "r2": ("R-squared", "決定係数"),
    "adj_r2": ("Adjusted R-squared", "自由度調整済み決定係数"),
    "r2_change": ("R-squared change", "決定係数の変化量"),
    "f_change": ("F change", "F 変化量"),
    "df_change": ("Df of change", "変化量の自由度"),
    "p_change": ("p of change", "変化量の p 値"),
    "aic": ("AIC", "AIC"),
    "bic": ("BIC", "BIC"),
    "effects": ("{0} effects", "{0} の固定効果"),
    "yes": ("Yes", "あり"),
    "no": ("No", "なし"),
    "within_r2": ("Within R-squared", "グループ内の決定係数"),
    "errors": ("Standard errors are in parentheses", "括弧内は標準誤差"),
    "stop": (".", "。"),
    "Crude": ("Crude", "未調整"),
    "Adjusted": ("Adjusted", "調整済み"),
    "crude": (
        "Crude estimates are from a model of each term alone, and adjusted estimates from one "
        "model of all the terms, on the same observations",
        "未調整の推定値は各項のみのモデル、調整済みの推定値はすべての項を含むモデルによる"
        "(ケースは同じ)",
    ),
    "crude_parents": (
        "The crude model of an interaction includes its main effects",
        "交互作用の未調整モデルは、その主効果を含む",
    ),
    "crude_penalty": (
        "Only the models with separation use Firth's penalty",
        "分離のあるモデルだけに Firth の罰則を用いた",
    ),
    "reference": ("Reference", "基準"),
    "with_ci": ("{0} ({1:g}% CI)", "{0}({1:g}% 信頼区間)"),
    "to": (" to ", "\N{WAVE DASH}"),
    "curves": (
        "A curve is a natural cubic spline, and its p-value tests the departure from a straight "
        "line. The estimate for its variable is the slope below the first knot",
        "曲線は自然 3 次スプラインで、p 値は直線からのずれの検定。"
        "その変数の推定値は最初のノットより下での傾き",
    ),
    # The headings of chosen figures.
    "short_coef": ("B", "B"),
    "short_stderr": ("SE", "SE"),
    "short_beta_stderr": ("SE of B", "B の SE"),
    "short_or_stderr": ("SE of log OR", "対数オッズ比の SE"),
    "short_ratio_stderr": ("SE of log ratio", "対数比の SE"),
    "short_beta": ("β", "β"),
    "short_t": ("t", "t"),
    "short_z": ("z", "z"),
    "short_f": ("F", "F"),
    "short_p": ("p", "p"),
    "short_odds_ratio": ("OR", "オッズ比"),
    "short_ratio": ("Ratio", "比"),
    "short_lower": ("Lower {0:g}% for B", "B の {0:g}%下限"),
    "short_upper": ("Upper {0:g}% for B", "B の {0:g}%上限"),
    "short_or_lower": ("Lower {0:g}% for OR", "オッズ比の {0:g}%下限"),
    "short_or_upper": ("Upper {0:g}% for OR", "オッズ比の {0:g}%上限"),
    "short_ratio_lower": ("Lower {0:g}% for ratio", "比の {0:g}%下限"),
    "short_ratio_upper": ("Upper {0:g}% for ratio", "比の {0:g}%上限"),
    "short_ratio_ci": ("{0:g}% CI for ratio", "比の {0:g}% 信頼区間"),
    "short_ci": ("{0:g}% CI for B", "B の {0:g}% 信頼区間"),
    "short_or_ci": ("{0:g}% CI for OR", "オッズ比の {0:g}% 信頼区間"),
    "changes": (
        "Each change is from the model before; the first is from a model with no terms",
        "変化量は直前のモデルとの比較(最初のモデルは説明変数のないモデルとの比較)",
    ),
    "not_nested": (
        "No change is given where two models are not nested, or not of the same rows",
        "入れ子でないモデルや、ケースが異なるモデルの間では変化量を示さない",
    ),
    "wald": ("Each change has a Wald test", "変化量は Wald 検定による"),
    "selected": (
        "Tests are not adjusted for selection of the terms on the same data",
        "同じデータで変数を選んでおり、検定は変数選択の影響を調整していない",
    ),
    "kind": ("Kind", "モデルの種類"),
    "linear": ("linear", "線形"),
    "logistic": ("logistic", "ロジスティック"),
    "log_linear": ("log link", "対数リンク"),
    "families": (
        "Deviances, AIC and BIC do not compare between families",
        "分布族の異なるモデルの間では、逸脱度、AIC、BIC は比較できない",
    ),
    "mixed": (
        "Coefficients, AIC and BIC do not compare between kinds of model",
        "種類の異なるモデルの間では、係数、AIC、BIC は比較できない",
    ),
    "deviance": ("Deviance", "逸脱度"),
    "pseudo_r2": ("McFadden's R-squared", "McFadden の擬似決定係数"),
    "chi2_change": ("Chi-squared change", "カイ二乗変化量"),
    "criteria": (
        "AIC and BIC compare only between models of the same target, scale and rows",
        "AIC と BIC は、目的変数とその尺度、ケースが同じモデルの間でのみ比較できる",
    ),
    # What a model's estimates are: its ratios, their logs, or coefficients in their place.
    "odds_ratio": ("Estimates are odds ratios (OR)", "推定値はオッズ比"),
    "log_odds_ratio": ("Coefficients are log odds ratios", "係数は対数オッズ比"),
    "ratio": ("Estimates are ratios of means", "推定値は平均の比"),
    "log_ratio": ("Coefficients are logs of ratios of means", "係数は平均の比の対数"),
    "no_ratio": ("Estimates are coefficients (B), not ratios", "推定値は比ではなく係数(B)"),
    # This follows a model's remark of the same key.
    "firth": (
        "A change between two fits, of which one is penalised, is a Wald test",
        "罰則付きのモデルとの間の変化量は Wald 検定による",
    ),
    "logistic:title": (
        "Logistic regression models of {0}",
        "ロジスティック回帰モデルの比較(目的変数: {0})",
    ),
    "log_linear:title": (
        "Log-link regression models of {0}",
        "対数リンクの回帰モデルの比較(目的変数: {0})",
    ),
    "log_linear:pseudo_r2": ("Deviance explained", "逸脱度の説明率"),
    "log_linear:not_nested": (
        "No change is given where two models are not nested, or differ in rows, family or exposure",
        "入れ子でないモデルや、ケース・分布族・曝露量が異なるモデルの間では変化量を示さない",
    ),
}
