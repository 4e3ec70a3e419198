"""Every word of the plots, in English and Japanese."""

from collections.abc import Callable

from ..._model.regression.base import Model
from .summaries import labels_for

Words = Callable[..., str]

_WORDS = {
    "r2": ("R²", "決定係数"),
    "adj_r2": ("Adjusted R²", "自由度調整済み決定係数"),
    "wilks": ("Wilks' lambda", "Wilks のラムダ"),
    "deviance": ("Deviance", "逸脱度"),
    "aic": ("AIC", "AIC"),
    "bic": ("BIC", "BIC"),
    "cp": ("Mallows' Cp", "Mallows の Cp"),
    "d2": ("D²", "逸脱度の説明率"),
    "accuracy": ("accuracy", "正解率"),
    # Added variables
    "others": ("{0} others", "他の {0} 変数"),
    "slope": ("slope {0}, F = {1}", "傾き {0}, F = {1}"),
    # Coefficients and effects
    "coefficient": ("Coefficient", "偏回帰係数"),
    "beta": ("Standardized coefficient (beta)", "標準化回帰係数"),
    "z_scores": ("Coefficient in a fit on z-scores", "z 得点で推定した偏回帰係数"),
    "intervals": ("{0:g}% intervals", "{0:g}% 信頼区間"),
    "unadjusted": ("{0}, not adjusted for selection", "{0}(変数選択の影響は未調整)"),
    "held": (
        "Other numbers at their means, and categories at their shares",
        "他の数値は平均に、カテゴリは構成比に固定",
    ),
    "curve_test": ("p {0}, non-linear p {1}", "p {0}, 非線形 p {1}"),
    "largest_f": ("(the {0} of {1:,} with the largest F)", "({1:,} 個のうち F 値の大きい {0} 個)"),
    "fitted_mean": ("Fitted mean with {0:g}% intervals", "予測平均と {0:g}% 信頼区間"),
    "odds_ratio": ("Odds ratio for {0} (log scale)", "{0} のオッズ比(対数目盛)"),
    "ratio": ("Ratio of means of {0} (log scale)", "{0} の平均の比(対数目盛)"),
    "per_exposure": ("{0} per unit of {1}", "{0}({1} 1 単位あたり)"),
    "by_chi2:largest_f": (
        "(the {0} of {1:,} with the largest |z|)",
        "({1:,} 個のうち |z| の大きい {0} 個)",
    ),
    "logistic:fitted_mean": (
        "Fitted probability with {0:g}% intervals",
        "予測確率と {0:g}% 信頼区間",
    ),
    # Residuals
    "residuals_title": ("Residuals against fitted", "残差と予測値"),
    "scale_title": ("Scale against fitted", "残差の大きさと予測値"),
    "normal_title": ("Normal Q-Q", "正規 Q-Q プロット"),
    "influence_title": ("Influence", "影響度"),
    "fitted": ("Fitted", "予測値"),
    "residual": ("Residual", "残差"),
    "deviance_residual": ("Deviance residual", "逸脱度残差"),
    "studentized": ("Studentized residual", "スチューデント化残差"),
    "root_studentized": ("√|studentized residual|", "√|スチューデント化残差|"),
    "normal_quantile": ("Normal quantile", "正規分布の分位点"),
    "leverage": ("Leverage", "てこ比"),
    "cooks_d": ("Cook's distance {0:g}", "Cook の距離 {0:g}"),
    # Selection
    "enter": ("enter", "投入"),
    "remove": ("remove", "除去"),
    "after_step": ("{0} after the step", "各ステップ後の値: {0}"),
    "path_title": ("Selection path", "選択の過程"),
    "no_steps": ("No steps", "ステップなし"),
    "subsets_title": ("Best subsets", "総当たり法"),
    "n_terms": ("Number of terms", "変数の数"),
    "share_chosen": (
        "Share of random halves that chose the term",
        "無作為に選んだ半数のケースで選択された割合",
    ),
    "stability": ("Stability", "選択の安定性"),
    "stability_tested": ("Stability (blue: p_split < {0})", "選択の安定性(青: p_split < {0})"),
    "some_terms": ("{0}, {1} of {2:,} terms", "{0}、{2:,} 個中 {1} 個"),
    # The comparison with a forest
    "chosen": ("chosen", "選択"),
    "left_out": ("left out", "非選択"),
    "alone": ("alone", "単独"),
    "partial_f": ("F, given the chosen terms", "選択された変数のもとでの偏 F 値"),
    "f_test": ("F test", "F 検定"),
    "f_test_of_some": ("F test ({0} of {1})", "F 検定({1} 個中 {0} 個)"),
    "r2_share": ("share of linear R²", "線形モデルの決定係数への寄与"),
    "importance": ("Fall in held-out {0} when shuffled", "並べ替えによる{0}の低下(検証データ)"),
    "forest_title": ("Random forest", "ランダムフォレスト"),
    "held_out": ("Held-out {0} (mean ± SD)", "検証データの{0}(平均 ± 標準偏差)"),
    "scores_title": ("Cross-validated score", "交差検証の成績"),
    "stepwise": ("stepwise", "ステップワイズ"),
    "all_features": ("all features", "全変数"),
    "forest": ("forest", "フォレスト"),
    "forest_on_selected": ("forest on\nselected", "フォレスト\n(選択変数)"),
    "stepwise_nonlinear": ("stepwise\nnonlinear", "ステップワイズ\n(非線形)"),
}


def words_for(language: str, model: Model | None = None) -> Words:
    """Return a function from a key, and the values that it takes, to text in ``language``."""
    labels = labels_for(language).of(model)
    return lambda key, *values: labels.word(_WORDS, key).format(*values)
