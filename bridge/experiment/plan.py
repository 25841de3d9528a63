"""From datasets, splits and learners to the list of fits, each with its seed and key."""

import uuid
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from bridge.data.dataset import Dataset
from bridge.digests import digest, digest_files
from bridge.engines.records import ENGINES, Engine, Spec, TrainingData
from bridge.engines.versions import composite_code, fingerprint
from bridge.errors import InputError
from bridge.learners import encoding
from bridge.learners.learner import Learner, ProtocolName
from bridge.resampling.splits import Split, derive_seed


@dataclass(frozen=True, eq=False)
class Task:
    """The learners to fit on each of a dataset's splits. Several tasks may share a dataset."""

    dataset: Dataset
    splits: Sequence[Split]
    learners: Sequence[Learner]


@dataclass(frozen=True, eq=False)
class Job:
    """One fit, with all that a worker needs but the table, which ``token`` names."""

    key: str
    dataset: str
    split: Split
    learner: Learner
    spec: Spec
    seed: int
    token: str
    training: bool
    cost: float

    @property
    def bytes_needed(self) -> float:
        return self.learner.bytes_needed(len(self.split.train))


def engines_of(learners: Sequence[Learner]) -> set[Engine]:
    """The engines that these learners may use."""
    return {engine for learner in learners for engine in (ENGINES if learner.pooled else [learner.engine])}


def plan_jobs(
    tasks: Sequence[Task], protocol: ProtocolName, seed: int, training: bool
) -> tuple[list[Job], dict[str, TrainingData]]:
    """The jobs in the order dataset, split, learner, and their tables by token."""
    names = [dataset.name for dataset in dict.fromkeys(task.dataset for task in tasks)]
    if repeated := [name for name in names if names.count(name) > 1]:
        raise InputError(f"Two datasets are both called {repeated[0]!r}. Rename one, or name it once.")
    engine_code = cache(fingerprint)

    def identity(learner: Learner, spec: Spec) -> str:
        code = [engine_code(engine) for engine in sorted(engines_of([learner]))]
        code += [composite_code()] if learner.composite else []
        return digest(repr(spec), *code, learner.salt if learner.reusable else uuid.uuid4().hex)

    jobs, tables, encoding_code = [], {}, digest_files([Path(encoding.__file__)])
    for task in tasks:
        dataset = task.dataset
        table = encoding.table_of(dataset, protocol)
        token = digest(dataset.checksum, protocol, encoding_code)
        tables[token] = table
        specs = [
            (learner, learner.spec_for(protocol, dataset.classes, dataset.inputs))
            for learner in task.learners
        ]
        identities = [identity(*pair) for pair in specs]
        for split in task.splits:
            rows = digest(token, split.train.astype("<i4").tobytes(), split.test.astype("<i4").tobytes())
            split_seed = derive_seed(seed, dataset.seed_name, split.scheme, split.number)
            for (learner, spec), code in zip(specs, identities, strict=True):
                fit_seed = derive_seed(split_seed, learner.seed_shift) if learner.seed_shift else split_seed
                key = digest(rows, code, fit_seed, training)
                cost = (
                    learner.cost
                    * (len(split.train) / 500) ** learner.growth
                    * (dataset.inputs.shape[1] + 100)
                )
                jobs.append(Job(key, dataset.name, split, learner, spec, fit_seed, token, training, cost))
    return jobs, tables
