"""Ports of R, Weka and H2O learners as scikit-learn estimators. They need neither R nor Java."""

from bridge.learners.ports.boosting import AdaBoostM1
from bridge.learners.ports.c45 import C45
from bridge.learners.ports.discriminant import LinearDiscriminant, MixtureDiscriminant
from bridge.learners.ports.forest import RandomForest
from bridge.learners.ports.gaussian_process import GaussianProcess
from bridge.learners.ports.glm import ElasticNetGLM
from bridge.learners.ports.naive_bayes import NaiveBayes
from bridge.learners.ports.neighbours import NearestNeighbours
from bridge.learners.ports.networks import Perceptron, StackedAutoencoder, StandardisedNetwork
from bridge.learners.ports.one_rule import OneRule
from bridge.learners.ports.random_trees import ExtraTree, RandomTree
from bridge.learners.ports.svm import CalibratedLinearSVM, LinearSVM, PairwiseSVM
from bridge.learners.ports.xgb import XGBoost

__all__ = [
    "C45",
    "AdaBoostM1",
    "CalibratedLinearSVM",
    "ElasticNetGLM",
    "ExtraTree",
    "GaussianProcess",
    "LinearDiscriminant",
    "LinearSVM",
    "MixtureDiscriminant",
    "NaiveBayes",
    "NearestNeighbours",
    "OneRule",
    "PairwiseSVM",
    "Perceptron",
    "RandomForest",
    "RandomTree",
    "StackedAutoencoder",
    "StandardisedNetwork",
    "XGBoost",
]
