"""The works that the descriptions of methods cite, as "(Wahba, 1990)" or as "Wahba (1990)"."""

import re

WORKS = {
    "Ahn and Marron, 2010": "Ahn, J. and Marron, J. S. (2010). The maximal data piling direction for discrimination. "
    "Biometrika 97, 254–259.",
    "Albert and Anderson, 1984": "Albert, A. and Anderson, J. A. (1984). On the existence of maximum likelihood "
    "estimates in logistic regression models. Biometrika 71, 1–10.",
    "Aronszajn, 1950": "Aronszajn, N. (1950). Theory of reproducing kernels. Transactions of the American "
    "Mathematical Society 68, 337–404.",
    "Barnes, Dhanoa and Lister, 1989": "Barnes, R. J., Dhanoa, M. S. and Lister, S. J. (1989). Standard normal "
    "variate transformation and de-trending of near-infrared diffuse reflectance spectra. Applied Spectroscopy 43, "
    "772–777.",
    "Bell and McCaffrey, 2002": "Bell, R. M. and McCaffrey, D. F. (2002). Bias reduction in standard errors for linear "
    "regression with multi-stage samples. Survey Methodology 28, 169–181.",
    "Berrendero, Bueno-Larraz and Cuevas, 2019": "Berrendero, J. R., Bueno-Larraz, B. and Cuevas, A. (2019). An RKHS "
    "model for variable selection in functional linear regression. Journal of Multivariate Analysis 170, 25–45.",
    "Berrendero, Bueno-Larraz and Cuevas, 2020": "Berrendero, J. R., Bueno-Larraz, B. and Cuevas, A. (2020). On "
    "Mahalanobis distance in functional settings. Journal of Machine Learning Research 21(9), 1–33.",
    "Berrendero, Bueno-Larraz and Cuevas, 2023": "Berrendero, J. R., Bueno-Larraz, B. and Cuevas, A. (2023). On "
    "functional logistic regression: some conceptual issues. TEST 32, 321–349.",
    "Berrendero, Cuevas and Torrecilla, 2018": "Berrendero, J. R., Cuevas, A. and Torrecilla, J. L. (2018). On the "
    "use of reproducing kernel Hilbert spaces in functional classification. Journal of the American Statistical "
    "Association 113, 1210–1218.",
    "Boente, Rodriguez and Sued, 2010": "Boente, G., Rodriguez, D. and Sued, M. (2010). Functional common principal "
    "components models. 42èmes Journées de Statistique, Marseille. HAL inria-00494787.",
    "Box and Cox, 1964": "Box, G. E. P. and Cox, D. R. (1964). An analysis of transformations. Journal of the Royal "
    "Statistical Society B 26, 211–252.",
    "Brier, 1950": "Brier, G. W. (1950). Verification of forecasts expressed in terms of probability. Monthly Weather"
    " Review 78, 1–3.",
    "Brown and Forsythe, 1974": "Brown, M. B. and Forsythe, A. B. (1974). The small sample behavior of some "
    "statistics which test the equality of several means. Technometrics 16, 129–132.",
    "Bueno-Larraz, 2019": "Bueno-Larraz, B. (2019). Connections between multivariate and FDA. Lecture slides, IWAFDA.",
    "Cameron, Gelbach and Miller, 2008": "Cameron, A. C., Gelbach, J. B. and Miller, D. L. (2008). Bootstrap-based "
    "improvements for inference with clustered errors. Review of Economics and Statistics 90, 414–427.",
    "Candès and Sur, 2020": "Candès, E. J. and Sur, P. (2020). The phase transition for the existence of the maximum "
    "likelihood estimate in high-dimensional logistic regression. Annals of Statistics 48, 27–42.",
    "Cardot, Ferraty and Sarda, 2003": "Cardot, H., Ferraty, F. and Sarda, P. (2003). Spline estimators for the "
    "functional linear model. Statistica Sinica 13, 571–591.",
    "Cortes and Vapnik, 1995": "Cortes, C. and Vapnik, V. (1995). Support-vector networks. Machine Learning 20, "
    "273–297.",
    "Cover, 1965": "Cover, T. M. (1965). Geometrical and statistical properties of systems of linear inequalities "
    "with applications in pattern recognition. IEEE Transactions on Electronic Computers EC-14, 326–334.",
    "Cox, undated": "Cox, D. D. (undated). Fundamental issues in Bayesian functional data analysis. Slides, Rice "
    "University.",
    "Cox and Lee, 2008": "Cox, D. D. and Lee, J. S. (2008). Pointwise testing with functional data using the "
    "Westfall–Young randomization method. Biometrika.",
    "Craven and Wahba, 1979": "Craven, P. and Wahba, G. (1979). Smoothing noisy data with spline functions. "
    "Numerische Mathematik 31, 377–403.",
    "Dai and Genton, 2018": "Dai, W. and Genton, M. G. (2018). Multivariate functional data visualization and outlier "
    "detection. Journal of Computational and Graphical Statistics 27, 923–934.",
    "Dawid, 1981": "Dawid, A. P. (1981). Some matrix-variate distribution theory: notational considerations and a "
    "Bayesian application. Biometrika 68, 265–274.",
    "Delaigle and Hall, 2012": "Delaigle, A. and Hall, P. (2012). Achieving near perfect classification for "
    "functional data. Journal of the Royal Statistical Society B 74, 267–286.",
    "Dempster, Schmidt and Webb, 2021": "Dempster, A., Schmidt, D. F. and Webb, G. I. (2021). MiniRocket: a very fast "
    "(almost) deterministic transform for time series classification. Proceedings of the 27th ACM SIGKDD Conference "
    "on Knowledge Discovery and Data Mining, 248–257.",
    "Duchon, 1977": "Duchon, J. (1977). Splines minimizing rotation-invariant semi-norms in Sobolev spaces. In "
    "Constructive Theory of Functions of Several Variables, 85–100. Springer.",
    "Efron et al., 2004": "Efron, B., Hastie, T., Johnstone, I. and Tibshirani, R. (2004). Least angle regression. "
    "Annals of Statistics 32, 407–499.",
    "Eilers and Boelens, 2005": "Eilers, P. H. C. and Boelens, H. F. M. (2005). Baseline correction with asymmetric "
    "least squares smoothing. Report, Leiden University Medical Centre.",
    "Firth, 1993": "Firth, D. (1993). Bias reduction of maximum likelihood estimates. Biometrika 80, 27–38.",
    "Fisher, 1936": "Fisher, R. A. (1936). The use of multiple measurements in taxonomic problems. Annals of Eugenics"
    " 7, 179–188.",
    "Flury, 1988": "Flury, B. (1988). Common Principal Components and Related Multivariate Models. Wiley.",
    "Flury, 1984": "Flury, B. N. (1984). Common principal components in k groups. Journal of the American Statistical"
    " Association 79, 892–898.",
    "Fraley and Raftery, 2002": "Fraley, C. and Raftery, A. E. (2002). Model-based clustering, discriminant analysis, "
    "and density estimation. Journal of the American Statistical Association 97, 611–631.",
    "Geladi, MacDougall and Martens, 1985": "Geladi, P., MacDougall, D. and Martens, H. (1985). Linearization and "
    "scatter-correction for near-infrared reflectance spectra of meat. Applied Spectroscopy 39, 491–500.",
    "Gu, 2013": "Gu, C. (2013). Smoothing Spline ANOVA Models, 2nd edition. Springer.",
    "Hall, 1992": "Hall, P. (1992). On the removal of skewness by transformation. Journal of the Royal Statistical "
    "Society B 54, 221–228.",
    "Hall, Marron and Neeman, 2005": "Hall, P., Marron, J. S. and Neeman, A. (2005). Geometric representation of high"
    " dimension, low sample size data. Journal of the Royal Statistical Society B 67, 427–444.",
    "Happ and Greven, 2018": "Happ, C. and Greven, S. (2018). Multivariate functional principal component analysis for "
    "data observed on different (dimensional) domains. Journal of the American Statistical Association 113, 649–659.",
    "Heinze and Schemper, 2002": "Heinze, G. and Schemper, M. (2002). A solution to the problem of separation in "
    "logistic regression. Statistics in Medicine 21, 2409–2419.",
    "Hennig, 2007": "Hennig, C. (2007). Cluster-wise assessment of cluster stability. Computational Statistics & "
    "Data Analysis 52, 258–271.",
    "Hoerl and Kennard, 1970": "Hoerl, A. E. and Kennard, R. W. (1970). Ridge regression: biased estimation for "
    "nonorthogonal problems. Technometrics 12, 55–67.",
    "Huber, 1964": "Huber, P. J. (1964). Robust estimation of a location parameter. Annals of Mathematical Statistics"
    " 35, 73–101.",
    "Hyvärinen, 1999": "Hyvärinen, A. (1999). Fast and robust fixed-point algorithms for independent component "
    "analysis. IEEE Transactions on Neural Networks 10, 626–634.",
    "Ieva and Paganoni, 2013": "Ieva, F. and Paganoni, A. M. (2013). Depth measures for multivariate functional data. "
    "Communications in Statistics – Theory and Methods 42, 1265–1276.",
    "Kaiser, 1958": "Kaiser, H. F. (1958). The varimax criterion for analytic rotation in factor analysis. "
    "Psychometrika 23, 187–200.",
    "Kneip and Gasser, 1992": "Kneip, A. and Gasser, T. (1992). Statistical tools to analyze data representing a "
    "sample of curves. Annals of Statistics 20, 1266–1305.",
    "Koenker and Bassett, 1978": "Koenker, R. and Bassett, G. (1978). Regression quantiles. Econometrica 46, 33–50.",
    "Ledoit and Wolf, 2004": "Ledoit, O. and Wolf, M. (2004). A well-conditioned estimator for large-dimensional "
    "covariance matrices. Journal of Multivariate Analysis 88, 365–411.",
    "Lee, Lin and Wahba, 2004": "Lee, Y., Lin, Y. and Wahba, G. (2004). Multicategory support vector machines: theory"
    " and application to the classification of microarray data and satellite radiance data. Journal of the American "
    "Statistical Association 99, 67–81.",
    "López-Pintado and Romo, 2009": "López-Pintado, S. and Romo, J. (2009). On the concept of depth for functional "
    "data. Journal of the American Statistical Association 104, 718–734.",
    "Lloyd, 1982": "Lloyd, S. P. (1982). Least squares quantization in PCM. IEEE Transactions on Information Theory "
    "28, 129–137.",
    "Lu et al., 2005": "Lu, F., Keleş, S., Wright, S. J. and Wahba, G. (2005). Framework for kernel regularization "
    "with application to protein clustering. Proceedings of the National Academy of Sciences 102, 12332–12337.",
    "Marron, Todd and Ahn, 2007": "Marron, J. S., Todd, M. J. and Ahn, J. (2007). Distance-weighted discrimination. "
    "Journal of the American Statistical Association 102, 1267–1271.",
    "Morris, White and Crowther, 2019": "Morris, T. P., White, I. R. and Crowther, M. J. (2019). Using simulation "
    "studies to evaluate statistical methods. Statistics in Medicine 38, 2074–2102.",
    "Neal, 2011": "Neal, R. M. (2011). MCMC using Hamiltonian dynamics. In Handbook of Markov Chain Monte Carlo. "
    "Chapman and Hall/CRC.",
    "Ojala and Garriga, 2010": "Ojala, M. and Garriga, G. C. (2010). Permutation tests for studying classifier "
    "performance. Journal of Machine Learning Research 11, 1833–1863.",
    "Peña and Prieto, 2001": "Peña, D. and Prieto, F. J. (2001). Cluster identification using projections. Journal of"
    " the American Statistical Association 96, 1433–1445.",
    "Prasad and Rao, 1990": "Prasad, N. G. N. and Rao, J. N. K. (1990). The estimation of the mean squared error of "
    "small-area estimators. Journal of the American Statistical Association 85, 163–171.",
    "Ramsay and Silverman, 2005": "Ramsay, J. O. and Silverman, B. W. (2005). Functional Data Analysis, 2nd edition. "
    "Springer.",
    "Silverman, 1996": "Silverman, B. W. (1996). Smoothed functional principal components analysis by choice of norm. "
    "Annals of Statistics 24, 1–24.",
    "Srivastava et al., 2011": "Srivastava, A., Wu, W., Kurtek, S., Klassen, E. and Marron, J. S. (2011). Registration "
    "of functional data using Fisher–Rao metric. arXiv:1103.3817.",
    "Steele, 2004": "Steele, J. M. (2004). The Cauchy–Schwarz Master Class. Cambridge University Press.",
    "Stone, 1974": "Stone, M. (1974). Cross-validatory choice and assessment of statistical predictions. Journal of "
    "the Royal Statistical Society B 36, 111–147.",
    "Sun and Genton, 2011": "Sun, Y. and Genton, M. G. (2011). Functional boxplots. Journal of Computational and "
    "Graphical Statistics 20, 316–334.",
    "Székely, Rizzo and Bakirov, 2007": "Székely, G. J., Rizzo, M. L. and Bakirov, N. K. (2007). Measuring and "
    "testing dependence by correlation of distances. Annals of Statistics 35, 2769–2794.",
    "Tibshirani, 1996": "Tibshirani, R. (1996). Regression shrinkage and selection via the lasso. Journal of the "
    "Royal Statistical Society B 58, 267–288.",
    "Vehtari et al., 2021": "Vehtari, A., Gelman, A., Simpson, D., Carpenter, B. and Bürkner, P.-C. (2021). "
    "Rank-normalization, folding, and localization: an improved R̂ for assessing convergence of MCMC. Bayesian "
    "Analysis 16, 667–718.",
    "Wahba, 1981": "Wahba, G. (1981). Spline interpolation and smoothing on the sphere. SIAM Journal on Scientific "
    "and Statistical Computing 2, 5–16.",
    "Wahba, 1983": "Wahba, G. (1983). Bayesian “confidence intervals” for the cross-validated smoothing spline. "
    "Journal of the Royal Statistical Society B 45, 133–150.",
    "Wahba, 1985": "Wahba, G. (1985). A comparison of GCV and GML for choosing the smoothing parameter in the "
    "generalized spline smoothing problem. Annals of Statistics 13, 1378–1402.",
    "Wahba, 1990": "Wahba, G. (1990). Spline Models for Observational Data. SIAM.",
    "Wahba, 2016": "Wahba, G. (2016). Statistics 860: Estimation of Functions From Data. Opening lecture, University "
    "of Wisconsin.",
    "Wang and Zou, 2018": "Wang, B. and Zou, H. (2018). Another look at distance-weighted discrimination. Journal of "
    "the Royal Statistical Society B 80, 177–198.",
    "Wang, 2005": "Wang, X. (2005). Volumes of generalized unit balls. Mathematics Magazine 78, 390–395.",
    "Wang, 1998": "Wang, Y. (1998). Smoothing spline models with correlated random errors. Journal of the American "
    "Statistical Association 93, 341–348.",
    "Welch, 1947": "Welch, B. L. (1947). The generalization of ‘Student’s’ problem when several different population "
    "variances are involved. Biometrika 34, 28–35.",
    "Ward, 1963": "Ward, J. H. (1963). Hierarchical grouping to optimize an objective function. Journal of the "
    "American Statistical Association 58, 236–244.",
    "Westfall and Young, 1993": "Westfall, P. H. and Young, S. S. (1993). Resampling-Based Multiple Testing. Wiley.",
    "Wilson, 1927": "Wilson, E. B. (1927). Probable inference, the law of succession, and statistical inference. "
    "Journal of the American Statistical Association 22, 209–212.",
    "Wold, Sjöström and Eriksson, 2001": "Wold, S., Sjöström, M. and Eriksson, L. (2001). PLS-regression: a basic "
    "tool of chemometrics. Chemometrics and Intelligent Laboratory Systems 58, 109–130.",
    "Xiang and Wahba, 1996": "Xiang, D. and Wahba, G. (1996). A generalized approximate cross validation for "
    "smoothing splines with non-Gaussian data. Statistica Sinica 6, 675–692.",
    "Yao, Müller and Wang, 2005": "Yao, F., Müller, H.-G. and Wang, J.-L. (2005). Functional data analysis for sparse"
    " longitudinal data. Journal of the American Statistical Association 100, 577–590.",
}


def cited_in(text: str) -> list[str]:
    """The full references, in alphabetical order."""
    text = re.sub(r" \((\d{4}[a-z]?)\)", r", \1", text)
    # "Wahba, 1990" must not be found in "Gu and Wahba, 1990".
    return sorted(
        reference for key, reference in WORKS.items() if re.search(rf"(?<!\w and ){re.escape(key)}\b", text)
    )
