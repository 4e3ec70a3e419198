# Writes tests/stored/glm/influence.csv, from the table of glm.R. From the repository's root:
#   Rscript oracles/influence.R      (needs pROC and statmod)
d <- read.csv("tests/stored/glm/table.csv")
families <- list(binomial = binomial(), poisson = poisson(), quasipoisson = quasipoisson(),
                 gamma = Gamma("log"), tweedie = statmod::tweedie(1.5, 0))
targets <- c(binomial = "count > 1", poisson = "count", quasipoisson = "count", gamma = "amount", tweedie = "cost")
listed <- function(...) t(sapply(list(...), function(values) paste(sprintf("%.10g", values), collapse = " ")))

by_glm <- function(family, weights) {
  rows <- switch(weights, none = transform(d, w = 1), precision = d,
                 frequency = transform(d[rep(1:nrow(d), d$w), ], w = 1))
  formula <- as.formula(paste(targets[family], "~ x * g + z", if (family != "binomial") "+ offset(log(years))"))
  fit <- NULL
  for (again in 1:12) fit <- glm(formula, families[[family]], rows, w, start = coef(fit), epsilon = 1e-14, maxit = 200)
  first <- which(rownames(rows) %in% 1:12)
  test <- sum(residuals(fit, "pearson")^2)
  auc <- NaN
  if (family == "binomial") {
    risk <- fitted(fit)
    deciles <- cut(risk, quantile(risk, 0:10 / 10), include.lowest = TRUE)
    expected <- rowsum(cbind(risk, 1 - risk), deciles)
    test <- sum((rowsum(cbind(fit$y, 1 - fit$y), deciles) - expected)^2 / expected)
    auc <- pROC::ci.auc(fit$y, risk, quiet = TRUE)[c(2, 1, 3)]
  }
  data.frame(family, weights, listed(
    fitted = fitted(fit)[first], residual = residuals(fit)[first], studentized = rstudent(fit)[first],
    leverage = hatvalues(fit)[first], cooks_d = cooks.distance(fit)[first], auc = auc,
    test = c(test, pchisq(test, if (family == "binomial") 8 else fit$df.residual, lower.tail = FALSE))))
}

grid <- expand.grid(family = names(families), weights = c("none", "frequency", "precision"), stringsAsFactors = FALSE)
write.csv(do.call(rbind, do.call(Map, c(by_glm, grid))), "tests/stored/glm/influence.csv", row.names = FALSE, quote = FALSE)
