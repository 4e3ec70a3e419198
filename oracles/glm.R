# Writes tests/stored/glm. From the repository's root:
#   Rscript oracles/glm.R      (needs car, emmeans, sandwich and statmod)
set.seed(2)
n <- 160
d <- data.frame(x = round(rnorm(n), 2), z = round(runif(n, 1, 5), 2), g = sample(letters[1:3], n, TRUE),
                h = sample(c("u", "v"), n, TRUE), w = sample(1:3, n, TRUE), firm = sample(20, n, TRUE),
                years = round(runif(n, 0.3, 4), 1))
mu <- with(d, years * exp(0.4 * x - 0.2 * z + 0.6 * (g == "b") + 0.3 * x * (h == "v") + 0.5))
d$count <- rnbinom(n, 4, mu = mu)
d$amount <- round(rgamma(n, 5, 5 / mu), 2)
d$cost <- round(rgamma(n, 2 * rpois(n, sqrt(mu)), 2 / sqrt(mu)), 2)
d$gaps <- replace(round(d$z + rnorm(n), 2), sample(n, 15), NA)
folder <- "tests/stored/glm/"
write.csv(d, paste0(folder, "table.csv"), row.names = FALSE, quote = FALSE, na = "")

families <- list(poisson = poisson(), quasipoisson = quasipoisson(), gamma = Gamma("log"),
                 tweedie = statmod::tweedie(1.5, 0))
families$tweedie$link <- "log"  # emmeans does not know it as "mu^0".
targets <- c(poisson = "count", quasipoisson = "count", gamma = "amount", tweedie = "cost")
listed <- function(...) t(sapply(list(...), function(values) paste(sprintf("%.10g", values), collapse = " ")))
weighted <- function(weights) switch(weights, none = transform(d, w = 1), precision = d,
                                     frequency = transform(d[rep(1:n, d$w), ], w = 1))
fitted_to <- function(rows, family, terms) {
  formula <- as.formula(paste(targets[family], "~", terms))
  refit <- function(...) do.call(glm, list(formula, families[[family]], rows, rows$w,
                                           control = glm.control(1e-14, 200), ...))
  fit <- refit()
  # glm stops by the deviance, long before a slowly converging gamma fit has all its digits.
  for (again in 1:12) fit <- refit(start = coef(fit))
  fit
}

by_glm <- function(family, terms, weights, cov_type) {
  rows <- weighted(weights)
  if (grepl("gaps", terms)) rows <- na.omit(rows)
  fit <- fitted_to(rows, family, terms)
  v <- switch(cov_type, nonrobust = vcov(fit), cluster = sandwich::vcovCL(fit, rows$firm),
              HAC = sandwich::NeweyWest(fit, 3, prewhite = FALSE, adjust = TRUE),
              sandwich::vcovHC(fit, cov_type))
  df <- if (family == "poisson") Inf else if (cov_type == "cluster") 19 else fit$df.residual
  tests <- if (cov_type != "nonrobust") car::Anova(fit, test.statistic = "Wald", vcov. = v) else
    car::Anova(fit, test.statistic = if (family == "poisson") "LR" else "F")
  tests <- tests[rownames(tests) != "Residuals", ]
  chi2 <- if (cov_type != "nonrobust") tests$Chisq else if (family == "poisson") tests$LR else tests$F * tests$Df
  stderr <- sqrt(diag(v))
  at <- list(x = 0.5, z = 2, gaps = 3)
  means <- summary(emmeans::emmeans(fit, "g", at = at[names(at) %in% all.vars(formula(fit))], offset = 0,
                                    vcov. = v, df = df, data = rows), type = "response")
  first <- which(rownames(rows) %in% 1:3)
  design <- model.matrix(fit)[first, ]
  half <- qt(0.975, df) * sqrt(rowSums(design %*% v * design))
  criteria <- if (family %in% c("poisson", "gamma")) c(AIC(fit), BIC(fit)) else c(NaN, NaN)
  data.frame(family, terms, weights, cov_type, listed(
    coef = coef(fit), stderr = stderr, p = 2 * pt(-abs(coef(fit) / stderr), df),
    lower = coef(fit) - qt(0.975, df) * stderr,
    term = if (family == "poisson") chi2 else chi2 / tests$Df,
    term_p = pf(chi2 / tests$Df, tests$Df, df, lower.tail = FALSE),
    measures = c(fit$deviance, fit$null.deviance, summary(fit)$dispersion), criteria = criteria,
    means = unlist(means[c(2, 3, 5, 6)]), predicted = fitted(fit)[first] * exp(cbind(0, -half, half))))
}

# Each term is tested as the last of its own model, whose dispersion anova then takes.
by_anova <- function(family, weights) {
  terms <- c("x", "g", "z", "h", "x:h")
  steps <- sapply(seq_along(terms), function(size) {
    fit <- fitted_to(weighted(weights), family, paste(c("offset(log(years))", terms[1:size]), collapse = " + "))
    last <- tail(anova(fit, test = if (family == "poisson") "Chisq" else "F"), 1)
    c(if (family == "poisson") last$Deviance else last$F, last[[ncol(last)]], fit$deviance)
  })
  data.frame(family, weights, listed(statistic = steps[1, ], p = steps[2, ], deviance = steps[3, ]))
}

by_step <- function(criterion, direction, weights) {
  rows <- na.omit(weighted(weights))
  terms <- "x + z + gaps + g + h + firm + x:h + g:h + offset(log(years))"
  start <- fitted_to(rows, "poisson", if (direction == "backward") terms else "offset(log(years))")
  start$call$start <- NULL
  found <- step(start, list(upper = as.formula(paste("~", terms))), direction = direction,
                k = if (criterion == "aic") 2 else log(nrow(rows)), trace = 0)$anova[-1, ]
  data.frame(criterion, direction, weights, steps = paste(gsub(" ", "", found$Step), collapse = " "),
             listed(deviance = found$`Resid. Dev`, value = found$AIC))
}

cases <- function(...) expand.grid(..., stringsAsFactors = FALSE)
store <- function(name, by, grid) write.csv(do.call(rbind, do.call(Map, c(by, grid))),
                                            paste0(folder, name, ".csv"), row.names = FALSE, quote = FALSE)
all_weights <- c("none", "frequency", "precision")
store("glm", by_glm, rbind(
  cases(family = names(families), weights = "none", cov_type = "nonrobust", terms = c(
    "x + z + g", "x + z + I(z^2) + g + h + x:h", "x + log(z) + g + h + g:h + offset(log(years))",
    "0 + g + z", "0 + g + x + offset(log(years))", "x + gaps + g + offset(log(years))")),
  cases(family = names(families), weights = all_weights, terms = "x + g + x:g + offset(log(years))",
        cov_type = c("nonrobust", "HC0", "HC1", "HC2", "HC3", "cluster", "HAC"))))
store("anova", by_anova, cases(family = names(families), weights = all_weights))
store("step", by_step, cases(criterion = c("aic", "bic"), direction = c("forward", "both", "backward"),
                             weights = all_weights))
