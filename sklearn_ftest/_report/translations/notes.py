"""A summary's lines as the sentences that a journal prints under a table."""

# Japanese journals print such notes as labels, so Japanese keeps the words of the summary.
SENTENCES = {
    # The rows
    "rows": "The analysis used {0:,} observations",
    "dropped": "Observations with missing values were excluded (n = {0:,})",
    "singletons": "Observations that were alone in a level were excluded (n = {0:,})",
    "imputed": "Missing values were imputed (n = {0:,})",
    "pooled": "Levels with fewer than {1:,} observations were pooled (n = {0:,})",
    "imputations": "Estimates from {0:,} imputed data sets were pooled by Rubin's rules",
    "frequency": "Each row was counted by its frequency (n = {0})",
    **dict.fromkeys(
        ("precision", "logistic:precision", "log_linear:precision"),
        "The observations were weighted (n = {0})",
    ),
    # The model
    **dict.fromkeys(("event", "event_count"), "The event is {0} (n = {1:,})"),
    "family_poisson": "The model is Poisson, with a log link",
    "family_quasipoisson": "The model is quasi-Poisson, with a log link",
    "family_gamma": "The model is gamma, with a log link",
    "family_tweedie": "The model is Tweedie of power {0:g}, with a log link",
    "exposure": "The log of {0} is the offset, so the ratios are rate ratios",
    "absorbed": "Fixed effects (with their numbers of levels) were absorbed for {0}",
    "uncentred": "The model has no intercept, so R-squared and F are uncentred",
    "logistic:uncentred": "The model has no intercept, so the null model's probability is 1/2",
    "log_linear:uncentred": "The model has no intercept, so the null model's mean or rate is 1",
    "references": "Reference levels are {0}",
    "not_shown": "Some coefficients are not shown (n = {0:,})",
    "aliased_note": "An aliased column is a combination of earlier ones, and was not estimated",
    "separated": "Some observations are predicted without error (separation) by {0}",
    "log_linear:separated": "The outcome is always 0 in the observations marked by {0}",
    "firth": "Estimates use Firth's penalty, and any deviance is unpenalised",
    "not_converged": "The fit did not converge, so its estimates and tests are unreliable",
    # Errors and tests
    "robust": "Standard errors and tests are robust ({0})",
    "lags": "The Newey-West estimator uses {0:,} lags",
    "profiled": "Tests and intervals for {0} are from the penalised profile likelihood, and any "
    "others are Wald's",
    "not_profiled": "Tests and intervals for {0} are Wald's, which are poor under separation",
    "overdispersed": "The counts are overdispersed (Pearson's statistic is {0:.3g} times its "
    "degrees of freedom), so standard errors and p-values are too small",
    "fmi_note": "FMI is the fraction of missing information. Degrees of freedom are Barnard and "
    "Rubin's",
    # The fit
    "residual_std": "The residual standard error is {0} on {1} df",
    "r2": "Multiple R is {0}, R-squared {1} and adjusted R-squared {2}",
    "within_r2": "The within R-squared is {0}, and F and any β are within the levels too",
    "overall": "The model's F is {0} on {1} and {2} df (p-value {3})",
    "overall_chi2": "The model's chi-squared is {0} on {1} df (p-value {2})",
    "deviances": "The deviance is {0} on {1} df, and the null deviance {2}",
    "dispersion": "Pearson's estimate of the dispersion is {0}",
    "pseudo_r2": "McFadden's R-squared is {0}",
    "log_linear:pseudo_r2": "The share of deviance explained is {0}",
    "nagelkerke_r2": "Nagelkerke's R-squared is {0}",
    "auc_brier": "The AUC is {0} (95% CI {1} to {2}), and the Brier score {3}",
    "hosmer_lemeshow": "The Hosmer-Lemeshow chi-squared is {0} on {1} df (p-value {2})",
    "pearson_test": "Pearson's chi-squared is {0} on {1} df (p-value {2})",
    "aic_bic": "AIC is {0} and BIC {1}",
    "no_df": "Nothing can be tested, since no residual degrees of freedom are left",
    "constant": "Nothing can be tested, since the outcome is constant",
    "perfect": "The fit is perfect, to within rounding error",
    # The search
    "rule": "Terms were selected by this rule: {0}",
    "generated": "Curves and interactions were selected by this rule: {0}",
    "price": "Each also had to lower BIC",
    "confirmed": "Each also had to pass that rule by a robust test (HC3)",
    "unconfirmed": "They were not confirmed by a robust test",
    "signs": "Entries had to keep these signs of coefficients: {0}",
    "broken_signs": "The signs were not enforced for {0}",
    "included": "Every model included {0}",
    "started": "The search started with {0}",
    "coef_full": "B in the full model",
    "p_adjusted": "Adjusted p",
    "adjusted_note": "Each tests the coefficient in the model with all candidates, given that it "
    "was selected.",
}

# Notes whose Japanese differs from the summary's too. Advice to the analyst is left empty.
NOTE_WORDS = {
    "and": (" and ", "、"),
    "clustered": (
        "Standard errors are clustered{0} ({1} clusters)",
        "標準誤差は{0}クラスター頑健(クラスター数 {1})",
    ),
    "clustered_by": (" by {0}", " {0} による"),
    "cluster_df": ("Tests and intervals have {0} degrees of freedom", "検定と区間の自由度は {0}"),
    "journal:log_linear:two_values": (
        "The outcome has two values; if they are 0 and 1, the ratios are risk ratios",
        "目的変数は 2 値である(0 と 1 ならば比はリスク比)",
    ),
    "journal:two_values": ("The outcome has two values", "目的変数は 2 値である"),
    "journal:adjusted": ("Tests adjusted for selection", "変数選択の影響を調整した検定"),
    "journal:max_terms": ("at most {0} terms", "最大 {0} 項"),
    "journal:max_vif": ("no VIF over {0:g}", "VIF は {0:g} 以下"),
    **{
        f"journal:{key}": ("", "")
        for key in ("auto_usual", "auto_wide", "auto_generated", "ignored", "pairs_left_out")
    },
}
