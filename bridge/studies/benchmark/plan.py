"""Which datasets the benchmark study runs on, and which learners each of them gets."""

from collections.abc import Iterable, Sequence

from bridge.data.dataset import Dataset, levels_of
from bridge.data.public.catalogue import PUBLIC
from bridge.errors import InputError
from bridge.learners.catalogue.counterparts import verified_port
from bridge.learners.catalogue.lookup import BENCHMARK_IDS, resolve
from bridge.learners.learner import Learner

# In the order of the paper's Table 1.
STUDY = (
    *("wdbc", "wbc", "wpbc", "pima", "tabriz", "rsmh", "retinopathy", "statlog", "z-alizadeh-sani"),
    *("cleveland", "thoracic", "seizure", "ilpd", "ckd"),
)
SMALL = tuple(name for name in STUDY if name not in ("tabriz", "rsmh", "seizure"))
PAPER_SCHEMES = ("10cv", "10ho", "5x2cv")
QUICK_SCHEMES = ("5x2cv",)
# The port that stands in for a learner, by the learner's id and the dataset.
Swaps = dict[tuple[str, str], Learner]


def dataset_names(given: Iterable[str]) -> list[str]:
    """Check the names of public datasets. ``small`` stands for the study's 11 small public ones."""
    names = [name for item in given for name in (SMALL if item.lower() == "small" else [item.lower()])]
    unknown = [name for name in names if name not in PUBLIC]
    if unknown:
        raise InputError(
            f"There is no dataset {unknown[0]!r}. Choose from small, {', '.join(STUDY)}, or give a file of "
            "your own with its outcome column, as FILE:TARGET."
        )
    return list(dict.fromkeys(names))


def refuse_namesakes(learners: Sequence[Learner]) -> None:
    """A learner under one of the paper's ids would be judged as the paper's."""
    for learner in learners:
        if learner.id in BENCHMARK_IDS and learner != resolve(learner.id):
            raise InputError(
                f"{learner.id} is the id of one of the paper's learners, whose published rank and claims "
                f"would be applied to yours. Give it another name, such as {learner.id}-2."
            )


def swaps_of(ports: Iterable[str], learners: Sequence[Learner], datasets: Sequence[str]) -> Swaps:
    """Read ``GP`` (on every dataset) and ``GP@seizure`` (on that one)."""
    ids = {learner.id.lower(): learner.id for learner in learners}
    names = {name.lower(): name for name in datasets}
    swaps: Swaps = {}
    for item in ports:
        name, at, dataset = (part.strip() for part in item.partition("@"))
        port = verified_port(name)
        if name.lower() not in ids:
            raise InputError(f"--ports names {name}, which is not among the learners. Add it to --learners.")
        if port.id.lower() in ids:
            raise InputError(f"{port.id} cannot stand in for {name} and be a learner too. Name it once.")
        if at and dataset.lower() not in names:
            raise InputError(f"--ports names the dataset {dataset!r}, but the run has {', '.join(datasets)}.")
        swaps |= {
            (ids[name.lower()], where): port for where in ([names[dataset.lower()]] if at else datasets)
        }
    return swaps


def require_verified(swaps: Swaps, datasets: Sequence[Dataset], protocol: str) -> None:
    """Under ``sound`` a port gets indicators where its original gets factors, which is another model."""
    for dataset in datasets if protocol == "sound" else ():
        swapped = [
            name for name, where in swaps if where == dataset.name and resolve(name).accepts.categories
        ]
        has_flags = (dataset.inputs.isin([0, 1]) | dataset.inputs.isna()).all().any()
        if not any(levels_of(dataset.inputs)):
            swapped = [name for name in swapped if has_flags and resolve(name).flags_as_levels]
        if swapped:
            raise InputError(
                f"The port of {swapped[0]} is not verified for categories, which {dataset.name} has under "
                f"the sound protocol. Limit it to other datasets, as in --ports {swapped[0]}@wdbc."
            )
