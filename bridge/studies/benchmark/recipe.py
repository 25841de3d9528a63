"""The benchmark study of Tama and Lim, Mathematics 8(10):1814, 2020."""

import sys
from collections.abc import Iterable
from typing import Any

from bridge.data.public.catalogue import PACKAGED
from bridge.experiment.options import RunOptions
from bridge.experiment.plan import Task
from bridge.experiment.public_data import load_datasets
from bridge.experiment.runner import run_experiment
from bridge.learners.catalogue.lookup import BENCHMARK_IDS, resolve_all
from bridge.learners.catalogue.originals import added_originals
from bridge.learners.learner import as_protocol
from bridge.learners.options import split_name
from bridge.prose import listing
from bridge.resampling.splits import SCHEMES, as_schemes, make_splits
from bridge.studies.benchmark.plan import (
    STUDY,
    Names,
    dataset_names,
    require_verified,
    swaps_of,
)
from bridge.studies.benchmark.report import write_report
from bridge.studies.benchmark.result import Benchmark

DEFAULT_OPTIONS = RunOptions()


def replicate_benchmark(
    *,
    quick: bool = False,
    datasets: Names | None = None,
    learners: str | Iterable[Any] | None = None,
    schemes: Names | None = None,
    protocol: str = "paper",
    ports: Names = (),
    options: RunOptions = DEFAULT_OPTIONS,
) -> Benchmark:
    """Run the study, write its run folder, and set the result beside the published one.

    Parameters
    ----------
    quick
        Unless others are named, use the four packaged datasets and 5x2cv.
    datasets
        Ids, or ``small`` for the 11 small public ones; each must be at hand. By default, all of the
        study's that can be had; the others are named in the output.
    learners, schemes
        By default, the paper's 25 and its three.
    ports
        Learners to swap for their verified Python ports: ``GP``, or ``GP@seizure`` on one dataset.
    """
    protocol = as_protocol(protocol)
    names = list(PACKAGED if quick else STUDY) if datasets is None else dataset_names(datasets)
    schemes = (["5x2cv"] if quick else SCHEMES) if schemes is None else as_schemes(schemes)
    chosen = resolve_all(BENCHMARK_IDS if learners is None else learners)
    swaps = swaps_of(ports, chosen, names)
    loaded, unavailable = load_datasets(names, protocol, required=datasets is not None)
    require_verified(swaps, loaded, protocol)
    if unavailable and options.progress:
        print(
            f"Running without {listing(list(unavailable))}; the result says how to get them.", file=sys.stderr
        )
    tasks = [
        Task(
            data, make_splits(data, schemes, options.seed), [swaps.get((x.id, data.name), x) for x in chosen]
        )
        for data in loaded
    ]
    fitted = dict.fromkeys(learner.id for task in tasks for learner in task.learners)
    settings = {
        "unavailable": unavailable,
        "ports": {port.id: name for (name, dataset), port in swaps.items() if dataset not in unavailable},
        "originals": [name for name in fitted if split_name(name)[0] in added_originals()],
    }
    folder = "benchmark" + "-quick" * quick + "-sound" * (protocol == "sound")
    return write_report(
        run_experiment(
            tasks,
            study="benchmark",
            protocol=protocol,
            options=options,
            settings=settings,
            default_folder=folder,
        )
    )
