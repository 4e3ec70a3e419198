# Writes logistf's tests and profile intervals for separated tables. Run from the project's root.
library(logistf)
table <- read.csv("tests/stored/logistic/table.csv")
table$site <- ifelse(seq_len(nrow(table)) %in% which(table$y == 0)[1:3], "c", table$h)
table$first <- ifelse(seq_len(nrow(table)) %in% which(table$y == 1)[1:4], "A", table$h)
table$flag <- as.numeric(table$y == 1 & table$x > 1)
tight <- list(maxit = 1000, lconv = 1e-12, xconv = 1e-10)
rows <- list()
for (formula in c("y ~ x + site", "y ~ x + first", "y ~ flag * firm + x")) {
  for (weights in c("none", "frequency")) for (confidence in c(0.95, 0.8)) {
    table$times <- if (weights == "none") 1 else table$w
    fit <- logistf(
      as.formula(formula), table, weights = times, alpha = 1 - confidence,
      control = do.call(logistf.control, c(tight, gconv = 1e-10)),
      plcontrol = do.call(logistpl.control, tight)
    )
    listed <- function(values) paste(signif(values, 10), collapse = " ")
    rows[[length(rows) + 1]] <- data.frame(
      formula, weights, confidence, coef = listed(coef(fit)), p = listed(fit$prob),
      lower = listed(fit$ci.lower), upper = listed(fit$ci.upper),
      chi2 = 2 * (fit$loglik[["full"]] - fit$loglik[["null"]])
    )
  }
}
write.csv(do.call(rbind, rows), "tests/stored/logistic/profiles.csv", row.names = FALSE)
