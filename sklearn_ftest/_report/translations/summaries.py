"""The words of the summaries, in English and Japanese."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace

from ..._data.design.terms import Terms
from ..._model.regression.base import Model
from ..._model.selection.selection import OVERFITTED
from ..._search.post_selection.truncated_tests import Obstacle
from ..._search.rule import Stop
from ..names import display_names
from .best_subset import SUBSET_WORDS
from .comparison import JOURNAL_WORDS
from .log_linear import LOG_LINEAR_WORDS
from .logistic import LOGISTIC_WORDS
from .notes import NOTE_WORDS, SENTENCES
from .wilks import WILKS_WORDS

_LANGUAGES = ("en", "ja")
_MOST_LISTED = 10

_WORDS = {
    "regression_title": ("Linear regression of {target}", "重回帰分析(目的変数: {target})"),
    "selection_title": ("{method} for {target}", "{method}(目的変数: {target})"),
    "forward": ("Forward selection", "変数増加法"),
    "both": ("Stepwise selection", "変数増減法"),
    "backward": ("Backward elimination", "変数減少法"),
    "enter_p": ("enter if p < {0:g}", "p < {0:g} で投入"),
    "remove_p": ("remove if p > {0:g}", "p > {0:g} で除去"),
    "enter_f": ("enter if F > {0:g}", "F > {0:g} で投入"),
    "remove_f": ("remove if F < {0:g}", "F < {0:g} で除去"),
    "criterion": ("lowest {0}", "{0} 最小"),
    "max_terms": ("max_features={0}",) * 2,
    "max_vif": ("max_vif={0:g}",) * 2,
    "rule": ("Rule: {0}", "基準: {0}"),
    "auto_usual": (
        'p_enter="auto" is {p:g}: there are at least two rows per candidate column',
        'p_enter="auto" は {p:g}: ケース数が候補の列数の 2 倍以上ある',
    ),
    "auto_wide": (
        'p_enter="auto" is min(0.05, 1/{terms:,}) = {p:g}, for about one chance entry at most: '
        "there are fewer than two rows per candidate column",
        'p_enter="auto" は min(0.05, 1/{terms:,}) = {p:g}: ケース数が候補の列数の 2 倍に満たない'
        "ため、偶然の投入を 1 個程度までに抑える",
    ),
    "generated": (
        "Rule for curves and interactions: {0}",
        "曲線・交互作用の基準: {0}",
    ),
    "auto_generated": (
        "That is min(0.05, 1/{terms:,}), so that about one of these {terms:,} candidates at most "
        "enters by chance",
        "min(0.05, 1/{terms:,}) による: {terms:,} 個の候補からの偶然の投入を 1 個程度までに抑える",
    ),
    "price": (
        "Each must also lower BIC: its F, or chi-squared for each df, exceeds log n = {0:.3g}",
        "さらに BIC を下げること: F 値(または自由度あたりのカイ二乗値)が log n = {0:.3g} を超える",
    ),
    "confirmed": (
        "Each must pass it by the HC3 robust test too",
        "HC3 による頑健な検定でも同じ基準を満たすことを求める",
    ),
    "unconfirmed": (
        "They were not confirmed by the HC3 robust test, which needs the rows and not only moments",
        "HC3 による頑健な検定での確認は行っていない(積率だけでなく元のケースが必要)",
    ),
    "robust_steps": (
        "Each F is the robust Wald test of the term in the larger model",
        "F 値は、大きい方のモデルにおける頑健な Wald 検定による",
    ),
    "absorbed": ("Absorbed effects (levels): {0}", "吸収した固定効果(水準数): {0}"),
    "singletons": (
        "Rows left out for being alone in a level: {0:,}",
        "水準内に 1 件しかないため除外したケース数: {0:,}",
    ),
    "within_r2": (
        "Within R-squared: {0}. F tests, beta and any steps are within the levels too",
        "グループ内の決定係数: {0}(F 検定・標準化係数・各ステップもグループ内の値)",
    ),
    "overfitted": (
        OVERFITTED,
        "過学習(過剰適合): 残差の自由度を使い切ったため、決定係数と p 値は意味を持たない。"
        "基準を厳しくするか max_features を指定すること。",
    ),
    "signs": ("Required signs: {0}", "係数の符号の制約: {0}"),
    "broken_signs": (
        "Signs only bar entries, and were not enforced for: {0}",
        "符号の制約は投入時にのみ働くため、満たされていない係数: {0}",
    ),
    "included": ("Always in: {0}", "強制投入: {0}"),
    "started": ("Started with: {0}", "初期モデル: {0}"),
    "rows": ("Rows used: {0:,}", "使用したケース数: {0:,}"),
    "dropped": (
        "Rows dropped for missing values: {0:,}",
        "欠損値のため除外したケース数: {0:,}",
    ),
    "pairs_left_out": (
        "Pairs left out for having too many columns: {0:,} (listed columns are always paired)",
        "列が多すぎるため候補から外した交互作用: {0:,} (列を指定すれば必ず候補になる)",
    ),
    "clipped": ("Predictions hold these to their training ranges", "予測時に学習範囲へ収める変数"),
    "bend": ("(bend)", "(曲がり)"),
    "ties": (
        "Some numbers nearly determine each other. Rows that holding would set apart get no bend.",
        "互いにほぼ決まる数値があります。範囲に収めるとその関係が崩れる行には、曲がりを加えません。",
    ),
    "goes_on": (
        "Straight lines go on. Inputs are held only in the bend that curves and interactions add.",
        "入力を範囲に収めるのは曲がり（曲線と交互作用が直線に加える分）の中だけです。直線は範囲外へ延長します。",
    ),
    "range_ends": ("Min|Max", "最小|最大"),
    "imputed": ("Cells imputed: {0:,}", "補完したセル数: {0:,}"),
    "imputed_cells": ("Imputed values", "欠損値の補完"),
    "imputed_count": ("Imputed", "補完数"),
    "imputed_with": ("With", "補完した値"),
    "imputed_note": (
        "Tests and intervals take imputed values as if they were observed",
        "検定と区間は、補完した値を観測値として扱っている",
    ),
    "imputations": (
        "Imputed tables, pooled by Rubin's rules: {0:,}",
        "Rubin のルールで統合した多重代入のデータ数: {0:,}",
    ),
    "fmi_note": (
        "Df by Barnard and Rubin's method. FMI: fraction of missing information",
        "自由度は Barnard-Rubin の方法による。FMI: 欠測情報の割合",
    ),
    "pooled": (
        "Levels pooled for having fewer than {1:,} rows: {0:,}",
        "ケース数が {1:,} 未満のため併合した水準数: {0:,}",
    ),
    "ignored": ("Columns ignored ({0}): {1}", "無視した列 ({0}): {1}"),
    "empty": ("empty", "すべて空欄"),
    "identifier or free text": ("identifier or free text", "識別子または自由記述"),
    "row index": ("row index", "行番号"),
    "more_inputs": ("and {0:,} more columns", "ほか {0:,} 列"),
    "pooled_levels": ("Pooled levels", "併合した水準"),
    "pooled_into": ("{0}: {1} into {2}", "{0}: {1} を {2} に併合"),
    "missing_cells": ("Missing values", "欠損値"),
    "missing_count": ("Missing", "欠損数"),
    "vanished": ("Levels of {0} lost with those rows: {1}", "除外により消えた {0} の水準: {1}"),
    "frequency": ("Weights: frequency (n = {0})", "重み: 度数(n = {0})"),
    "precision": ("Weights: precision (n = {0})", "重み: 精度(n = {0})"),
    "robust": ("Standard errors and tests: robust ({0})", "標準誤差と検定: 頑健({0})"),
    "clusters": (
        "Clusters: {0} (tests and intervals on {1} degrees of freedom)",
        "クラスター数: {0}(検定と区間の自由度 {1})",
    ),
    "lags": ("Newey-West lags: {0:,}", "Newey-West のラグ数: {0:,}"),
    "uncentred": (
        "No intercept: R-squared and F are uncentred",
        "切片なし: 決定係数と F 値は原点まわり",
    ),
    "residuals": ("Residuals", "残差"),
    "weighted_residuals": ("Weighted residuals", "重み付き残差"),
    "quantiles": ("Min|1Q|Median|3Q|Max", "最小値|第1四分位|中央値|第3四分位|最大値"),
    "coefficients": ("Coefficients", "回帰係数"),
    "unadjusted": ("{0} (not adjusted for selection)", "{0}(変数選択の影響は未調整)"),
    "intercept": ("(Intercept)", "(切片)"),
    "estimate": ("Estimate", "偏回帰係数"),
    "stderr": ("Std. Error", "標準誤差"),
    "t": ("t value", "t値"),
    "p_of_t": ("Pr(>|t|)", "p値"),
    "f": ("F value", "F値"),
    "p_of_f": ("Pr(>F)", "p値"),
    "beta": ("Beta", "標準化回帰係数"),
    "aliased": ("aliased", "一次従属"),
    "codes": (
        "Signif. codes: 0 '***' 0.001 '**' 0.01 '*' 0.05 '.' 0.1 ' ' 1",
        "有意水準: 0 '***' 0.001 '**' 0.01 '*' 0.05 '.' 0.1 ' ' 1",
    ),
    "weak_note": (
        "F<=2: adds little, given the other terms",
        "F<=2: 他の変数があれば寄与が小さい",
    ),
    "collinear_note": (
        "VIF>10: nearly a combination of the other terms",
        "VIF>10: 多重共線性の疑いがある",
    ),
    "aliased_note": (
        "aliased: a combination of earlier columns, so not estimated",
        "一次従属: 先行する列の一次結合のため推定しない",
    ),
    "residual_std": (
        "Residual standard error: {0} on {1} degrees of freedom",
        "残差の標準誤差: {0}(自由度 {1})",
    ),
    "r2": (
        "Multiple R: {0},  Multiple R-squared: {1},  Adjusted R-squared: {2}",
        "重相関係数: {0},  決定係数: {1},  自由度調整済み決定係数: {2}",
    ),
    "overall": (
        "F-statistic: {0} on {1} and {2} DF,  p-value: {3}",
        "F値: {0}(自由度 {1}, {2}),  p値: {3}",
    ),
    "aic_bic": ("AIC: {0},  BIC: {1}",) * 2,
    "no_df": (
        "No residual degrees of freedom: nothing can be tested",
        "残差の自由度が 0 のため検定できない",
    ),
    "constant": (
        "The target is constant: nothing can be tested",
        "目的変数が定数のため検定できない",
    ),
    "perfect": (
        "Perfect fit: the residuals are only rounding error",
        "完全な当てはまり: 残差は丸め誤差のみ",
    ),
    "equation": ("Regression equation", "回帰式"),
    "predicted": ("{0}", "{0}"),
    "more_slopes": (
        "... ({0:,} more; see coef_table())",
        "...(ほか {0:,} 項。coef_table() を参照)",
    ),
    "lower": ("Lower {0:g}%", "{0:g}%下限"),
    "upper": ("Upper {0:g}%", "{0:g}%上限"),
    "wald": (
        "F is a robust Wald test ({0}), not the ratio of the mean squares",
        "F 値は頑健な Wald 検定({0})によるもので、平均平方の比ではない",
    ),
    "anova": ("ANOVA table", "分散分析表"),
    "sources": ("Regression|Residual|Total", "回帰|残差|全体"),
    "df": ("Df", "自由度"),
    "ss": ("Sum Sq", "平方和"),
    "ms": ("Mean Sq", "平均平方"),
    "terms": ("Terms, each given all the others", "項ごとの検定"),
    "type_two": (
        "Terms, Type II: each given all that do not contain it",
        "項ごとの検定(タイプ II)",
    ),
    "references": ("Reference levels: {0}", "基準水準: {0}"),
    "folded": ("{0} ({1:,} columns)", "{0}({1:,} 列)"),
    "folded_note": (
        "A term of more than {0} columns takes one line; coef_table() has them all",
        "{0} 列を超える項は 1 行にまとめた(すべての係数は coef_table() を参照)",
    ),
    "related_note": (
        "A VIF is not marked where it comes from terms that share a column of X",
        "同じ変数を含む項(曲線・交互作用)に由来する VIF には印を付けない",
    ),
    "and_more": ("{0} and {1:,} more", "{0} ほか {1:,} 個"),
    "steps": ("Steps", "選択の過程"),
    "step": ("Step", "ステップ"),
    "action": ("Action", "操作"),
    "enter": ("enter", "投入"),
    "remove": ("remove", "除去"),
    "feature": ("Feature", "変数"),
    "step_r2": ("R-squared", "決定係数"),
    "step_adj_r2": ("Adjusted", "自由度調整済みR²"),
    "r2_change": ("Change", "R²変化量"),
    "start": ("start", "開始"),
    "start_empty": ("(no terms)", "(変数なし)"),
    "start_terms": ("({0:,} in the model)", "({0:,} 変数)"),
    "stopped": ("Stopped: {0}", "終了理由: {0}"),
    "nothing": ("No feature was selected", "選択された変数はない"),
    "adjusted": (
        "Tests adjusted for selection (report these)",
        "変数選択の影響を調整した検定(報告にはこの p 値を使う)",
    ),
    "not_asked": (
        "No p-value below allows for the search: report those of adjusted_table().",
        "以下の p 値は変数選択の影響を調整していない。報告には adjusted_table() を使う。",
    ),
    "too_small": (
        "The p-values below are too small to report as tests, since the same rows chose the terms",
        "以下の p 値は、同じデータで変数を選んだため小さく出る(検定結果としては報告しない)",
    ),
    "step_p": (
        "Each p-value here only decided its step, given the terms then in the model",
        "この表の p 値は、その時点のモデルで投入・除去を決めるためだけに使った値",
    ),
    "not_shown": ("Coefficients not shown: {0:,}", "表示していない係数の数: {0:,}"),
    "part_r": ("Part r", "部分相関係数"),
    "coef_full": ("coef_full", "全候補モデルの係数"),
    "p_adjusted": ("p_adjusted", "調整済みp値"),
    "adjusted_note": (
        "Each tests coef_full, the coefficient in the model with all candidates",
        "全候補を含むモデルの係数を、その変数が選択されたという条件のもとで検定",
    ),
    "cannot_adjust": (
        "No p-values adjusted for selection: {0}.",
        "変数選択の影響を調整した p 値は計算できない: {0}。",
    ),
    "use_splits": (
        "For p-values that stay valid, call stability_table(X, y).",
        "妥当な p 値は stability_table(X, y) で求められる。",
    ),
    "excluded": ("Terms left out, each as if added", "除外された変数"),
    "partial_r": ("Partial r", "偏相関係数"),
    "tolerance": ("Tolerance", "許容度"),
    "more": ("and {0:,} more; see excluded_table()", "ほか {0:,} 個(excluded_table() を参照)"),
    **WILKS_WORDS,
    **SUBSET_WORDS,
    **LOGISTIC_WORDS,
    **LOG_LINEAR_WORDS,
    **NOTE_WORDS,
}
_WORDS |= {f"journal:{key}": (text, _WORDS[key][1]) for key, text in SENTENCES.items()}

_STOPS = {
    Stop.THRESHOLD: "基準を満たす変数がない",
    Stop.CRITERION: "情報量規準が改善しない",
    Stop.MAX_FEATURES: "max_features に達した",
    Stop.NO_CANDIDATES: "候補が残っていない",
    Stop.NO_DF: "残差の自由度が足りない",
    Stop.PERFECT: "完全な当てはまり",
    Stop.CONSTANT: "目的変数が定数",
    Stop.REPEAT: "同じモデルに戻る",
    Stop.MAX_VIF: "max_vif の制約により投入できない",
    Stop.REQUIRES: "requires の制約により投入・除去できない",
    Stop.MAX_VIF_AND_REQUIRES: "max_vif と requires の制約により投入・除去できない",
    Stop.SIGNS: "signs の制約により投入できない",
    Stop.UNCONFIRMED: "基準を満たす変数が確認の検定を通らない",
    Stop.INCLUDE: "include の制約により除去できない",
}

_OBSTACLES = {
    Obstacle.NO_DF: (
        "the model with all candidates has no residual df (it needs more rows than columns)",
        "全候補モデルに残差の自由度がない(列数より多いケースが必要)",
    ),
    Obstacle.PERFECT: (
        "the model with all candidates is a perfect fit, with no error to test against",
        "全候補モデルの当てはまりが完全で、誤差を推定できない",
    ),
    Obstacle.TOO_WIDE: (
        "the model with all candidates is past the limit of 10,000 design columns",
        "全候補モデルが上限の 10,000 列を超える",
    ),
    Obstacle.NEEDS_ROWS: (
        "a fit with this many columns keeps no moments, so pass the rows X and y again",
        "列が多いため、学習に使った X と y を渡す必要がある",
    ),
    Obstacle.OTHER_ROWS: (
        "these are not the rows that were fitted; pass the same X, y and sample_weight",
        "学習時と異なるデータである(同じ X, y, sample_weight が必要)",
    ),
    Obstacle.TOO_SLOW: (
        "they would take a while, so call adjusted_table() or summary(adjusted=True)",
        "計算に時間がかかる(adjusted_table() または summary(adjusted=True) で求められる)",
    ),
    Obstacle.TUNED: (
        "they assume a threshold fixed beforehand, and this one was cross-validated",
        "しきい値を交差検証で選んでいる",
    ),
    Obstacle.ROBUST: (
        "they do not hold under a robust cov_type, so call stability_table(X, y)",
        "頑健な cov_type のもとでは成り立たない(stability_table(X, y) を使う)",
    ),
    Obstacle.TWO_VALUES: (
        "they do not hold for a target of two values, so call stability_table(X, y)",
        "目的変数が 2 値のときは成り立たない(stability_table(X, y) を使う)",
    ),
    Obstacle.LIKELIHOOD: (
        "they hold only for least squares, so call stability_table(X, y)",
        "最小二乗法でのみ成り立つ(stability_table(X, y) を使う)",
    ),
    Obstacle.SIGNS: (
        "they do not allow for signs, so call stability_table(X, y)",
        "signs の制約を考慮できない(stability_table(X, y) を使う)",
    ),
    Obstacle.CONFIRMED: (
        "the search confirmed terms by HC3, so call stability_table(X, y)",
        "探索で項を HC3 検定により確認している(stability_table(X, y) を使う)",
    ),
}


@dataclass(frozen=True)
class Labels:
    """Looks up words in one language: ``labels("rows", 326)``.

    A model has a word of its own wherever one of its ``traits`` has a key "trait:key". ``names``
    has the user's own words for columns, terms and coefficients. In a journal's table, any
    key gives way to "journal:key".
    """

    language: int
    traits: tuple[str, ...] = ()
    names: Mapping[str, str] = field(default_factory=dict)
    is_journal: bool = False

    def __call__(self, key: str, *values: object, **named: object) -> str:
        return self.word(_WORDS, key).format(*values, **named)

    def word(self, words: Mapping[str, tuple[str, str]], key: str) -> str:
        key = next((own for trait in self.traits if (own := f"{trait}:{key}") in words), key)
        if self.is_journal and f"journal:{key}" in words:
            key = f"journal:{key}"
        return words[key][self.language]

    def journal(self, key: str, *values: object) -> str:
        """Look up one of the words that only tables for a paper have."""
        return self.word(JOURNAL_WORDS, key).format(*values)

    def of(self, model: Model | None) -> "Labels":
        return self if model is None else replace(self, traits=model.traits)

    def for_journal(self, is_journal: bool = True) -> "Labels":
        return replace(self, is_journal=is_journal)

    def naming(
        self,
        given: object,
        models: Sequence[Model],
        searched: Terms | None = None,
        targets: Iterable[str] = (),
    ) -> "Labels":
        targets = [*targets, *(model.moments.target_name for model in models)]
        return replace(self, names=display_names(given, models, searched, targets))

    def name(self, name: str) -> str:
        return self.names.get(name, name)

    def listing(self, names: list[str]) -> str:
        """Join the first few names, and count the rest."""
        shown, rest = ", ".join(map(self.name, names[:_MOST_LISTED])), len(names) - _MOST_LISTED
        return self("and_more", shown, rest) if rest > 0 else shown

    def stop(self, stop: Stop) -> str:
        return self("stopped", (str(stop), _STOPS[stop])[self.language])

    def obstacle(self, obstacle: Obstacle) -> str:
        return self("cannot_adjust", _OBSTACLES[obstacle][self.language])


def labels_for(language: str) -> Labels:
    if language not in _LANGUAGES:
        raise ValueError(f"language must be 'en' or 'ja'; got {language!r}.")
    return Labels(_LANGUAGES.index(language))
