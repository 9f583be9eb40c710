# Writes the spectra that ship with pls and fds into a folder, and times R's own fits on gasoline.
folder <- commandArgs(TRUE)[1]
suppressMessages({library(pls); library(refund); library(fds)})

save_set <- function(name, x, y, train) {
  write.csv(data.frame(train = as.integer(train), y = as.vector(y), unclass(x)), file.path(folder, paste0(name, ".csv")), row.names = FALSE)
}
data(yarn, package = "pls")
save_set("yarn", yarn$NIR, yarn$density, yarn$train)
save_set("wheat moisture", t(Moisturespectrum$y), Moisturevalues, seq_along(Moisturevalues) %% 3 > 0)
for (part in 1:4) {
  save_set(
    paste("biscuit", c("fat", "sucrose", "flour", "water")[part]), t(cbind(nirc$y, nirp$y)),
    c(labc[part, ], labp[part, ]), rep(c(TRUE, FALSE), c(ncol(nirc$y), ncol(nirp$y)))
  )
}

data(gasoline, package = "pls")
petrol <- data.frame(octane = gasoline$octane, spectra = I(unclass(gasoline$NIR)))
octane <- petrol$octane
spectra <- unclass(gasoline$NIR)
seconds <- function(work) median(replicate(8, system.time(work())[["elapsed"]])[-1])
writeLines(
  as.character(c(
    seconds(function() pfr(octane ~ lf(spectra, k = 30))),
    seconds(function() plsr(octane ~ spectra, ncomp = 20, data = petrol, validation = "LOO"))
  )),
  file.path(folder, "seconds.txt")
)
