"""Add to a run the predictions that no engine's fit made: those of scripts and of fitted models."""

from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np

from bridge.digests import digest
from bridge.engines.records import Prediction
from bridge.engines.versions import versions
from bridge.experiment.folder import claim
from bridge.experiment.run import Fit, LearnerInfo, Outcomes, Result, Run
from bridge.experiment.runner import manifest_of
from bridge.models.foreign.interface import ForeignModel
from bridge.studies.crosscheck.fitted.classes import Answers
from bridge.studies.crosscheck.settings import SETTINGS, CrosscheckSettings

STUDY = "crosscheck"
# The store's note with the made-up rows that differ. They hold values, so they stay out of the manifest.
MADE_UP_NOTE = "made_up_rows"


@dataclass(eq=False)
class Additions:
    """What is stored beside the engines' fits."""

    fits: list[Fit] = field(default_factory=list)
    datasets: list[Outcomes] = field(default_factory=list)
    checksums: dict[str, str] = field(default_factory=dict)
    learners: dict[str, LearnerInfo] = field(default_factory=dict)
    versions: dict[str, str] = field(default_factory=dict)
    made_up: list[dict[Any, Any]] = field(default_factory=list)

    def describe(self, side_id: str, name: str, model: ForeignModel, answers: Answers) -> None:
        self.versions |= model.versions
        self.learners[side_id] = LearnerInfo(
            id=side_id,
            title=model.title,
            family="other",
            engine="",
            implementation=name,
            options="",
            port_of=None,
            match="",
            hard_labels=not answers.has_probabilities,
        )

    def joined(self, run: Run) -> Run:
        """The run as it will be read once these are stored."""
        learners = [*run.manifest["learners"], *map(asdict, self.learners.values())]
        manifest = run.manifest | {
            "learners": learners,
            "datasets": run.manifest["datasets"] | self.checksums,
            "versions": run.manifest["versions"] | self.versions,
        }
        datasets = run.datasets | {outcomes.name: outcomes for outcomes in self.datasets}
        return replace(run, manifest=manifest, datasets=datasets, fits=[*run.fits, *self.fits])


def result_of(answers: Answers, seconds: float = 0.0) -> Result:
    """A side's answers as a fit's result, which holds the rows that it answered."""
    rows = np.flatnonzero(answers.answered)
    return Result("ok", seconds=seconds, test=Prediction(rows, answers.scores[rows], answers.labels[rows]))


def empty_run(folder: Path, seed: int) -> Run:
    """What the additions are joined to where no algorithm was fitted."""
    return Run(folder, manifest_of(STUDY, "paper", seed, {}, [], [], versions(set())), {}, [])


def store_run(
    run: Run,
    additions: Additions,
    settings: CrosscheckSettings,
    *,
    protocols: Sequence[str],
    question: str,
    study_file: Callable[[Path], str],
) -> Run:
    """Make ``run``, with its additions and final settings, the run of its folder."""
    whole = additions.joined(run)
    manifest = whole.manifest | {
        "protocol": " and ".join(protocols),
        "settings": SETTINGS.dump_python(settings, mode="json"),
    }
    with claim(run.folder, STUDY, question) as store:
        keys = store.planned_keys() if run.fits else []
        for fit in additions.fits:
            keys.append(digest("added", fit.dataset, fit.learner, fit.split.number))
            store.put(keys[-1], fit.result)
        plan = [(fit.dataset, fit.split, fit.learner, key) for fit, key in zip(whole.fits, keys, strict=True)]
        store.set_note(MADE_UP_NOTE, additions.made_up)
        store.finish(manifest, whole.datasets.values(), plan, study_file(run.folder))
        return store.read(fitted=run.fitted)
