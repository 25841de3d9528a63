"""The findings and the methods in words, the same on the page and in the terminal."""

import re
from collections.abc import Mapping, Sequence

import numpy as np

from bridge.analysis.clinical.assessment import ALPHA, Assessment, Winner
from bridge.analysis.clinical.optimism import resamples
from bridge.analysis.measures.catalogue import listed_measures
from bridge.analysis.measures.measure import Measure
from bridge.experiment.run import Run
from bridge.prose import counted, listing
from bridge.report.page import number
from bridge.report.tuning import tuning_methods
from bridge.resampling.schemes import EXTERNAL, scheme_named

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
    winner, labels, measure = assessment.winner, run.labels, assessment.rank_by
    if winner is None:
        if assessment.failed or (assessment.outputs and measure.needs != "scores"):
            return [f"No learner can be named best: none has {_a(measure)} from all of the splits."]
        verb = "has" if len(labels) == 1 else "have"
        return [
            f"{listing(list(labels.values()))} {verb} no {measure.label} here, since the rows that were "
            "predicted do not hold two classes."
        ]
    lines = _headline(assessment, winner, labels)
    chance = assessment.no_skill
    if chance is not None and min(measure.sign * (end - chance) for end in (winner.low, winner.high)) <= 0:
        lines.insert(
            1,
            f"That interval does not clear the {chance:.3g} of a model with no skill, so these data do not "
            "show that it is better than chance.",
        )
    if assessment.failed:
        lines.append(
            f"Not ranked, because of failed fits: {listing([labels[n] for n in assessment.failed])}."
        )
    ranked = {winner.learner, *assessment.comparisons["learner"]}
    if unranked := [labels[name] for name in assessment.outputs if name not in ranked]:
        lines.append(f"Not ranked, for want of {_a(measure)}: {listing(unranked)}.")
    return lines


def _headline(assessment: Assessment, winner: Winner, labels: Mapping[str, str]) -> list[str]:
    measure, name = assessment.rank_by, labels[winner.learner]
    if assessment.n_splits == 1:
        rows = "this cohort" if assessment.scheme == EXTERNAL.name else "the test set"
        name = f"On {rows} of {counted(sum(assessment.test_counts), 'row')}, {name}"
    bounds = f"95 % confidence interval {number(winner.low)} to {number(winner.high)}"
    if not len(assessment.comparisons):
        return [f"{name} has {_a(measure)} of {number(winner.estimate)} ({bounds})."]
    level = [labels[learner] for learner in assessment.contenders]
    return [
        f"{name} has the {measure.best} {measure.label}, {number(winner.estimate)}. Corrected for being "
        f"picked among {len(assessment.comparisons) + 1} learners, it is {number(winner.corrected)} "
        f"({bounds}).",
        f"{listing(level)} cannot be told from the best on these data."
        if level
        else "Every other learner that is ranked is measurably worse.",
    ]


def _a(measure: Measure) -> str:
    """``an AUC``, ``a log loss``, ``an F1 score``."""
    return f"{'an' if re.match('[aeiouAEIO]|[FHLMNRSX][A-Z0-9]', measure.label) else 'a'} {measure.label}"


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
    classes = assessment.outcomes.classes
    absent = [f"“{name}”" for name, count in zip(classes, assessment.test_counts, strict=True) if not count]
    if absent and len(classes) > 2:
        notes.append(
            f"No row is of {listing(absent)} among those tested, so the means over classes leave that out."
        )
    if assessment.left_out:
        notes.append(
            f"A class is missing from {assessment.left_out} of the {assessment.n_splits} test sets, so its "
            "AUC is of the others, for every learner. All rows count in the other measures."
        )
    if assessment.pooled:
        notes.append(
            "Most rows are in test sets that lack a class, so the AUC is of all predictions together, which "
            "can lower it."
        )
    return notes


def threshold_rule(assessment: Assessment) -> str:
    """When a row is called positive."""
    outcomes, rule = assessment.outcomes, assessment.rule
    if rule.threshold is None and rule.own_labels:
        return "No threshold is set, so the classes are the learner’s own."
    if set(assessment.outputs.values()) <= ({"labels", "scores"} if rule.threshold is None else {"labels"}):
        return "There are no probabilities to set a threshold on, so the classes are the learner’s own."
    if rule.prevalences and rule.threshold in (None, rule.prevalences[1]):
        level = f"{rule.prevalences[1]:.3g}, the prevalence of that class among the training rows"
    elif rule.threshold is not None:
        level = f"{rule.threshold:g}, a threshold set by the user"
    else:
        about = f"about {assessment.prevalence:.2g}"
        level = f"the prevalence of that class among the split’s training rows ({about})"
    return f"A row is called “{outcomes.classes[1]}” if its probability is at least {level}."


def class_means(measures: Sequence[Measure]) -> list[str]:
    """Which of these measures are means over more than two classes: a sentence, or none."""
    means = [measure.label for measure in measures if measure.scope == "class"]
    verb = "is the mean" if len(means) == 1 else "are means"
    return [f"The {listing(means)} {verb} of each class against the rest."] if means else []


def methods(run: Run, assessments: Sequence[Assessment]) -> str:
    """A paragraph for a paper."""
    first = list({each.outcomes.name: each for each in reversed(assessments)}.values())[::-1]
    sentences = [*_evaluation(run, assessments), *_uncertainty(assessments), *_selection(run, assessments)]
    for each in first:
        n_classes = len(each.outcomes.classes)
        measures = listed_measures(n_classes, each.rank_by)
        sentences += [_size(each), *(class_means(measures) if n_classes > 2 else [threshold_rule(each)])]
    versions = run.manifest["versions"]
    engines = dict.fromkeys(info.engine for info in run.learners.values())
    titles = {name: title for engine in engines for name, title in SOFTWARE[engine].items()}
    software = [f"{title} {versions[name]}" for name, title in titles.items() if name in versions]
    used = f" with {listing(software)}" if software else ""
    return " ".join([*sentences, f"The software was clinbridge {versions['clinbridge']}{used}."])


def _size(assessment: Assessment) -> str:
    outcomes = assessment.outcomes

    def rows(counts: Sequence[int]) -> str:
        classes = [f"{count:,} “{name}”" for name, count in zip(outcomes.classes, counts, strict=True)]
        return f"{counted(sum(counts), 'row')} ({listing(classes)})"

    counts = np.bincount(outcomes.outcome, minlength=len(outcomes.classes)).tolist()
    size = f"The table “{outcomes.name}” had {rows(counts)} and {counted(outcomes.n_inputs, 'input')}"
    if outcomes.groups is not None:
        size += f"; its {len(np.unique(outcomes.groups)):,} groups of rows were the independent units"
    if assessment.n_splits == 1 and assessment.test_counts != counts:
        size += f". The test set had {rows(assessment.test_counts)}"
    return f"{size}."


def _learners(run: Run) -> str:
    return listing(
        [
            f"{info.id} ({info.title}{f'; a port of {info.port_of}' if info.port_of else ''})"
            for info in run.learners.values()
        ]
    )


def _evaluation(run: Run, assessments: Sequence[Assessment]) -> list[str]:
    if run.schemes == [EXTERNAL.name]:
        return [f"A fitted model, {_learners(run)}, was applied unchanged to an external cohort."]
    schemes = listing([scheme_named(name).description for name in run.schemes])
    sentences = [
        f"We evaluated {_learners(run)} by {schemes}, with the same rows for every learner "
        f"(seed {run.manifest['seed']})."
    ]
    if any(each.outcomes.groups is not None for each in assessments):
        sentences.append("No group of rows was split between training and test.")
    return [*sentences, PREPARATION[run.manifest["protocol"]], *tuning_methods(run)]


def _uncertainty(assessments: Sequence[Assessment]) -> list[str]:
    resampled = [scheme_named(each.scheme) for each in assessments if each.n_splits > 1]
    intervals = (
        "95 % confidence intervals are Wilson intervals (or, for a measure with no upper bound, symmetric on "
        "the log scale)"
    )
    sentences = []
    if len(resampled) < len(assessments):
        sentences.append(
            f"On a single test set, the {intervals} from each measure’s influence-function variance, which "
            "for the AUC is of DeLong’s kind. They describe the model as fitted, and are never narrower than "
            "the number of cases allows."
        )
    if not resampled:
        return sentences
    weighted = list(dict.fromkeys(scheme.description for scheme in resampled if not scheme.balanced))
    sentences.append(
        "The AUC is the mean over the splits whose test sets held both classes (or pooled, if those held no "
        "more than half of the rows); the other measures are of the pooled test predictions."
    )
    if weighted:
        sentences.append(
            f"In {listing(weighted)}, a test set with n1 cases and n0 controls had the weight "
            "n1 n0 / (n1 + n0) in that mean."
        )
    return [
        *sentences,
        f"The {intervals} from the variance between independent units, inflated for overlapping training "
        "sets, or, with enough splits, the corrected resampled t variance (Nadeau and Bengio, 2003), "
        "whichever gave the wider interval. They are never narrower than the number of cases allows, and "
        "those of measures such as sensitivity also allow for the operating point moving with the training "
        "sample.",
    ]


def _selection(run: Run, assessments: Sequence[Assessment]) -> list[str]:
    if len(run.learners) < 2:
        return []
    label, best = assessments[0].rank_by.label, assessments[0].rank_by.best
    draws = listing([str(n) for n in sorted({resamples(len(each.outcomes.outcome)) for each in assessments})])
    sentences = [
        f"Each learner’s {label} was compared with the {best} by a paired test with the same variances, at "
        f"the {ALPHA} level after Finner’s adjustment.",
        f"The {best} {label} was corrected for selection by bootstrap bias correction of the test "
        f"predictions ({draws} resamples; Tsamardinos, Greasidou and Borboudakis, 2018).",
    ]
    if len(run.datasets) > 1:
        sentences.append(
            f"Across tables, ranks by {label} were compared by Friedman’s test and post-hoc tests."
        )
    return sentences
