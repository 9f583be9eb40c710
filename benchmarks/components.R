# R's fda on the curves of tests/components/waves.py. Each line is a name, seconds for a call, and numbers to compare.
suppressMessages(library(fda))
t <- seq(0, 1, length.out = 201)
waves <- function(power) cos(pi * outer(t, 1:12)) %*% (sin(outer((1:12)^power, 1:30)) / 1:12)
splines <- create.bspline.basis(c(0, 1), 103)
x <- waves(2)
y <- 0.5 * x[201:1, ] + waves(3)

tell <- function(name, work, numbers) {
  found <- work()
  # system.time counts whole milliseconds, which is about what the quickest of these take.
  times <- c()
  while (sum(times) < 1) {
    started <- Sys.time()
    work()
    times <- c(times, as.numeric(Sys.time() - started, units = "secs"))
  }
  cat(name, median(times), format(numbers(found), digits = 8), "\n")
}
first_at <- function(pca) abs(eval.fd(c(0.1, 0.5, 0.8), pca$harmonics[1]) / eval.fd(0, pca$harmonics[1])[1])
spread <- function(values) sqrt(sum(apply(values, 1, var) * c(0.5, rep(1, 199), 0.5)) / 200)
as_fd <- function(values) smooth.basis(t, values, splines)$fd

tell("smoothed", function() pca.fd(as_fd(x), 3, fdPar(splines, 2, 1e-3)), first_at)
tell("varimax", function() varmx.pca.fd(pca.fd(as_fd(x), 3)), function(pca) sort(pca$varprop, decreasing = TRUE))
tell("joint", function() pca.fd(as_fd(array(c(x / spread(x), y / spread(y)), c(201, 30, 2))), 3), function(pca) pca$varprop)

noisy <- x[, 1] + sin((1:201)^2) / 5
fit_at <- function(fit) eval.fd(c(0.1, 0.5, 0.8), fit$fd)
tell("bspline", function() smooth.basis(t, noisy, create.bspline.basis(c(0, 1), 13)), fit_at)
tell("fourier", function() smooth.basis(t, noisy, create.fourier.basis(c(0, 1), 9, period = 1.005)), fit_at)
