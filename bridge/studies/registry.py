"""Every kind of study. A new kind is a folder with a ``Study`` subclass, and one line here."""

from typing import Any

from bridge.studies.benchmark.recipe import BenchmarkStudy
from bridge.studies.compare.recipe import CompareStudy
from bridge.studies.crosscheck.recipe import CrosscheckStudy
from bridge.studies.fit.recipe import FitStudy
from bridge.studies.selection.recipe import SelectionStudy
from bridge.studies.study import Study
from bridge.studies.validation.study import PredictStudy

STUDIES: tuple[type[Study[Any]], ...] = (
    CompareStudy,
    BenchmarkStudy,
    SelectionStudy,
    CrosscheckStudy,
    FitStudy,
    PredictStudy,
)
