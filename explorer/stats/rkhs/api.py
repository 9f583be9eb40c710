"""This chapter's public names."""

from explorer.stats.rkhs.bayes import bayes_error
from explorer.stats.rkhs.class_models import simulate_classes
from explorer.stats.rkhs.classify import Classifier, ClassifierComparison, classify, compare_classifiers
from explorer.stats.rkhs.contamination import ContaminatedCurves, contaminated
from explorer.stats.rkhs.diagnostics import LogisticValidation
from explorer.stats.rkhs.existence import MleExistence, mle_existence
from explorer.stats.rkhs.existence_limit import ExistenceLimit, existence_limit
from explorer.stats.rkhs.gaussian_cases import GaussianCase, gaussian_case
from explorer.stats.rkhs.isometries import Invariance, invariance
from explorer.stats.rkhs.l2 import L2LogisticFit, l2_logistic
from explorer.stats.rkhs.learned_rules import CentroidRule, LearnedRules, centroid_rule, learned_rules
from explorer.stats.rkhs.logistic import LogisticFit, PointStability, logistic
from explorer.stats.rkhs.mahalanobis import Mahalanobis, mahalanobis
from explorer.stats.rkhs.near_perfect import NearPerfect, near_perfect
from explorer.stats.rkhs.odd_stretches import OddStretch, OddStretches
from explorer.stats.rkhs.outliers import FunctionalBoxplot, Outliers, outliers
from explorer.stats.rkhs.separation import Separation, SeparationError, separation
from explorer.stats.rkhs.shifts import ShiftFamily, shift_family
from explorer.stats.rkhs.sign_choice import SignChoice, sign_choice
from explorer.stats.rkhs.space import (
    KernelFunction,
    KernelInversion,
    KernelSpace,
    kernel_space,
    rkhs_function,
)
from explorer.stats.rkhs.variable_selection import PointSelection, select_points

__all__ = [
    "CentroidRule",
    "Classifier",
    "ClassifierComparison",
    "ContaminatedCurves",
    "ExistenceLimit",
    "FunctionalBoxplot",
    "GaussianCase",
    "Invariance",
    "KernelFunction",
    "KernelInversion",
    "KernelSpace",
    "L2LogisticFit",
    "LearnedRules",
    "LogisticFit",
    "LogisticValidation",
    "Mahalanobis",
    "MleExistence",
    "NearPerfect",
    "OddStretch",
    "OddStretches",
    "Outliers",
    "PointSelection",
    "PointStability",
    "Separation",
    "SeparationError",
    "ShiftFamily",
    "SignChoice",
    "bayes_error",
    "centroid_rule",
    "classify",
    "compare_classifiers",
    "contaminated",
    "existence_limit",
    "gaussian_case",
    "invariance",
    "kernel_space",
    "l2_logistic",
    "learned_rules",
    "logistic",
    "mahalanobis",
    "mle_existence",
    "near_perfect",
    "outliers",
    "rkhs_function",
    "select_points",
    "separation",
    "shift_family",
    "sign_choice",
    "simulate_classes",
]
