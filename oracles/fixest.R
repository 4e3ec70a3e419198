# Writes tests/stored/fixest. From the repository's root: Rscript oracles/fixest.R (needs fixest)
library(fixest)
set.seed(1)
n <- 300
d <- data.frame(firm = sample(70, n, TRUE, prob = (1:70)^0.7), year = sample(2001:2008, n, TRUE),
                plant = sample(letters[1:5], n, TRUE), g = sample(c("a", "b", "c"), n, TRUE),
                w = round(runif(n, 0.3, 3), 2))
d$region <- d$firm %% 12
d$x <- round(rnorm(n) + d$firm / 20, 2)
d$z <- round(rnorm(n) + (d$year - 2000) / 3, 2)
d$y <- round(d$x - d$z / 2 + (d$g == "b") + sin(d$firm) + d$year %% 3 + rnorm(n) * (1 + d$w / 2), 2)
dir.create("tests/stored/fixest", showWarnings = FALSE)
write.csv(d, "tests/stored/fixest/panel.csv", row.names = FALSE, quote = FALSE)

cases <- list()
absorbed <- c("firm", "year + firm", "firm + year + plant", "firm + region + year")
clusters <- c("firm", "year", "region", "firm + year", "plant + year")
for (effects in absorbed) for (weighted in c(FALSE, TRUE))
  for (errors in c("iid", "hetero", clusters, "region + year", "region + plant")) {
    vcov <- if (errors %in% c("iid", "hetero")) errors else as.formula(paste("~", errors))
    fit <- feols(as.formula(paste("y ~ x + z + g |", effects)), d, weights = d$w^weighted,
                 vcov = vcov, fixef.tol = 1e-11, notes = FALSE)
    cases[[paste(effects, weighted, errors, sep = " | ")]] <- list(
      coef = unname(coef(fit)), stderr = as.vector(se(fit)), p = as.vector(pvalue(fit)),
      n = nobs(fit), r2 = unname(r2(fit, c("r2", "ar2", "wr2"))))
  }
writeLines(jsonlite::toJSON(cases, digits = I(12), auto_unbox = TRUE, pretty = TRUE),
           "tests/stored/fixest/absorb.json")
