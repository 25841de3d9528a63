"""The findings and the methods in words, the same on the page and in the terminal."""

from collections.abc import Mapping, Sequence

import numpy as np

from bridge.analysis.clinical.assessment import ALPHA, Assessment
from bridge.analysis.clinical.optimism import resamples
from bridge.experiment.run import Run
from bridge.prose import counted, listing
from bridge.report.page import number

SCHEMES = {
    "10cv": "stratified 10-fold cross-validation",
    "10ho": "ten stratified 80/20 splits",
    "5x2cv": "five repeats of stratified 2-fold cross-validation",
    "folds": "cross-validation on the folds given with the data",
}
PREPARATION = {
    "sound": "Imputation, coding of categories and scaling were fitted on the training rows "
    "of each split, where a learner needed them.",
    "paper": "Categories were coded as integers and inputs were not scaled. A learner that cannot take "
    "missing values lost the rows that had any.",
}
SOFTWARE = {
    "r": {"r-base": "R", "r-mlr": "mlr"},
    "weka": {"weka": "Weka"},
    "h2o": {"h2o": "H2O"},
    "python": {"python": "Python", "scikit-learn": "scikit-learn"},
}


def finding(run: Run, assessment: Assessment) -> list[str]:
    """Who won a comparison, by how much that can be trusted, and who is level."""
    winner, labels = assessment.winner, {name: info.label for name, info in run.learners.items()}
    if len(np.unique(assessment.truth.outcome)) == 1:
        return ["There is no AUC, because all rows are of one class."]
    if winner is None:
        return ["No learner can be named best: none has an AUC from all of the splits."]
    name, bounds = labels[winner.learner], f"95 % interval {number(winner.low)} to {number(winner.high)}"
    if not len(assessment.comparisons):
        lines = [f"{name} has an AUC of {number(winner.auc)} ({bounds})."]
    else:
        level = [labels[learner] for learner in assessment.contenders]
        lines = [
            f"{name} has the highest AUC, {number(winner.auc)}. Corrected for being picked among "
            f"{len(assessment.comparisons) + 1} learners, it is {number(winner.corrected)} ({bounds}).",
            f"{listing(level)} cannot be told from it on these data."
            if level
            else "Every other learner that finished is measurably worse.",
        ]
    if winner.low <= 0.5:
        lines.append("That interval reaches 0.5, so these data do not show that it is better than chance.")
    if assessment.failed:
        lines.append(
            f"Not ranked, because of failed fits: {listing([labels[n] for n in assessment.failed])}."
        )
    return lines


def cautions(assessment: Assessment, labels: Mapping[str, str]) -> list[str]:
    """What a reader of the tables must know besides."""
    notes = [
        f"{labels[name]} has no measures, since {count} of its fits failed and the rest may be the easy ones."
        for name, count in assessment.failed.items()
    ]
    notes += [
        f"{labels[name]} was not tested on {counted(rows, 'row')} with missing values, so its measures are "
        "of the other rows."
        for name, rows in assessment.untested.items()
    ]
    truth = assessment.truth
    absent = [f"“{name}”" for code, name in enumerate(truth.classes) if code not in truth.outcome]
    if absent and len(truth.classes) > 2:
        notes.append(f"No row is of {listing(absent)}, so the means over classes cover the others only.")
    if assessment.pooled:
        notes.append(
            "A test set lacks a class, so the AUC is of all predictions together, which can lower it."
        )
    return notes


def threshold_rule(run: Run, assessment: Assessment) -> str:
    """When a row is called positive."""
    truth, shares = assessment.truth, run.manifest["settings"].get("training_shares")
    if set(assessment.outputs.values()) <= {"labels", "scores"}:
        return "There are no probabilities to set a threshold on, so the classes are the learner’s own."
    if assessment.threshold is not None:
        level = f"{assessment.threshold:g}, a threshold set by the user"
    elif shares:
        level = f"{shares[1]:.3g}, the share of that class among the training rows"
    else:
        level = f"the share of that class among the split’s training rows (about {truth.outcome.mean():.2g})"
    return f"A row is called “{truth.classes[1]}” if its probability is at least {level}."


def methods(run: Run, assessments: Sequence[Assessment]) -> str:
    """A paragraph for a paper."""
    first = list({each.truth.name: each for each in reversed(assessments)}.values())[::-1]
    sentences = _external(run) if run.manifest["study"] == "validation" else _resampled(run, assessments)
    for each in first:
        if len(each.truth.classes) > 2:
            rule = "AUC and average precision are means of each class against the rest."
        else:
            rule = threshold_rule(run, each)
        sentences.append(f"{_size(each)} {rule}")
    versions = run.manifest["versions"]
    engines = dict.fromkeys(info.engine for info in run.learners.values())
    titles = {name: title for engine in engines for name, title in SOFTWARE[engine].items()}
    software = [f"{title} {versions[name]}" for name, title in titles.items() if name in versions]
    used = f" with {listing(software)}" if software else ""
    return " ".join([*sentences, f"The software was clinbridge {versions['clinbridge']}{used}."])


def _size(assessment: Assessment) -> str:
    truth = assessment.truth
    counts = np.bincount(truth.outcome, minlength=len(truth.classes))
    classes = listing([f"{count:,} “{name}”" for name, count in zip(truth.classes, counts, strict=True)])
    size = f"The table “{truth.name}” had {counted(len(truth.outcome), 'row')} ({classes})"
    size += f" and {counted(truth.n_inputs, 'input')}"
    if truth.groups is None:
        return f"{size}."
    return f"{size}; its {len(np.unique(truth.groups)):,} groups of rows were the independent units."


def _learners(run: Run) -> str:
    return listing(
        [
            f"{info.id} ({info.title}{f'; a port of {info.port_of}' if info.port_of else ''})"
            for info in run.learners.values()
        ]
    )


def _external(run: Run) -> list[str]:
    return [
        f"A fitted model, {_learners(run)}, was applied unchanged to an external cohort.",
        "The 95 % intervals are Wilson intervals at the effective sample size given by each measure’s "
        "influence-function variance, and are never narrower than the number of cases allows.",
    ]


def _resampled(run: Run, assessments: Sequence[Assessment]) -> list[str]:
    sentences = [
        f"We evaluated {_learners(run)} by {listing([SCHEMES[scheme] for scheme in run.schemes])}, with the "
        f"same splits for every learner (seed {run.manifest['seed']}).",
        PREPARATION[run.manifest["protocol"]],
        "The AUC is the mean over the splits (or pooled, if a test set lacked a class); the other measures "
        "are of the pooled test predictions.",
        "The 95 % intervals are Wilson intervals at the effective sample size given by the corrected "
        "resampled t variance (Nadeau and Bengio, 2003) or by the variance between independent units "
        "(also inflated for overlap), whichever gave the wider interval. They are never narrower than the "
        "number of cases allows, and those of sensitivity, specificity, PPV and NPV also allow for the "
        "operating point moving with the training sample.",
    ]
    if any(each.truth.groups is not None for each in assessments):
        sentences.insert(1, "No group of rows was split between training and test.")
    if len(run.learners) > 1:
        draws = listing(
            [str(count) for count in sorted({resamples(len(e.truth.outcome)) for e in assessments})]
        )
        sentences += [
            "Each learner’s AUC was compared with the highest by a paired t test with the same variances, at "
            f"the {ALPHA} level after Finner’s adjustment.",
            "The highest AUC was corrected for selection by bootstrap bias correction of the test "
            f"predictions ({draws} resamples; Tsamardinos, Greasidou and Borboudakis, 2018).",
        ]
    if len(run.datasets) > 1 and len(run.learners) > 1:
        sentences.append("Across tables, ranks by AUC were compared by Friedman’s test and post-hoc tests.")
    return sentences
