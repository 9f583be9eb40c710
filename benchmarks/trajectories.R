# Fits refund::fpca.sc to each table of visits in a folder, and writes its paths, its bands and its time.
folder <- commandArgs(TRUE)[1]
suppressMessages(library(refund))
grid <- scan(file.path(folder, "grid.txt"), quiet = TRUE)

for (file in list.files(folder, "^visits", full.names = TRUE)) {
  visits <- as.matrix(read.table(file))
  fit <- fpca.sc(visits, argvals = grid, var = TRUE)
  write.table(rbind(fit$Yhat, sqrt(fit$diag.var)), sub("visits", "paths", file), row.names = FALSE, col.names = FALSE)
}
visits <- as.matrix(read.table(file.path(folder, "whole.txt")))
seconds <- replicate(8, system.time(fpca.sc(visits, argvals = grid, var = TRUE))[["user.self"]])
writeLines(as.character(median(seconds[-1])), file.path(folder, "seconds.txt"))
