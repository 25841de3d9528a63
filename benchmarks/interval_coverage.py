"""How often the 95 % intervals cover a learner's expected score, and what is left of a lucky winner.

    python benchmarks/interval_coverage.py --repeats 200

The learners here are a few lines of NumPy, from stable to erratic, so that thousands of studies take
minutes. The splits, measures, intervals and correction are clinbridge's own. A learner's expected score is
its mean on large new samples, over fresh training sets of the size that the scheme trains on.
"""

import argparse
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import expit, softmax

from bridge.analysis.clinical.assessment import assess
from bridge.analysis.measures.calls import CallRule
from bridge.analysis.measures.catalogue import listed_measures
from bridge.analysis.measures.held_out import hold_out
from bridge.analysis.measures.uncertainty import interval
from bridge.data.dataset import Dataset
from bridge.engines.records import Prediction
from bridge.experiment.run import Fit, Outcomes, Result
from bridge.resampling.schemes import make_splits
from bridge.resampling.splits import Split

INPUTS = 6


@dataclass(frozen=True)
class Case:
    """A population, and how it is studied. The rows of a group share their class and most of their noise."""

    rows: int
    signal: float = 1.2
    prevalence: float = 0.3
    group_size: int = 1
    classes: int = 2
    scheme: str = "10cv"
    threshold: float | None = None
    fold_sizes: tuple[int, ...] = ()

    def sample(self, generator, rows):
        groups = np.arange(rows) // self.group_size
        proportions = [1 - self.prevalence, *[self.prevalence / (self.classes - 1)] * (self.classes - 1)]
        outcome = generator.choice(self.classes, groups[-1] + 1, p=proportions)[groups]
        inputs = 0.9 * generator.normal(size=(groups[-1] + 1, INPUTS))[groups]
        inputs += 0.45 * generator.normal(size=inputs.shape)
        inputs[:, : self.classes] += self.signal / 2**0.5 * np.eye(self.classes)[outcome]
        names = tuple(map(str, range(self.classes)))
        return inputs, Outcomes("simulated", names, INPUTS, outcome, np.arange(rows), groups)

    def roles(self):
        """Given folds, if it has ``fold_sizes``."""
        folds = np.repeat(np.arange(len(self.fold_sizes)), self.fold_sizes)
        return {"folds": pd.Series(folds, dtype="category")} if self.fold_sizes else {}

    def study(self, generator):
        """A sample that has enough of each class for the scheme, with its splits."""
        while True:
            inputs, outcomes = self.sample(generator, self.rows)
            if np.bincount(outcomes.outcome, minlength=self.classes).min() >= 10 * self.group_size:
                break
        groups = outcomes.groups if self.group_size > 1 else None
        dataset = Dataset(
            outcomes.name,
            pd.DataFrame(),
            outcomes.outcome,
            outcomes.classes,
            outcomes.rows,
            groups,
            self.roles(),
        )
        return inputs, outcomes, make_splits(dataset, [self.scheme], int(generator.integers(2**31)))


def linear(train, labels, test):
    """Linear discriminant analysis. ``labels`` has an indicator column for each class."""
    means = labels.T @ train / labels.sum(axis=0)[:, None]
    weights = np.linalg.solve(np.cov((train - labels @ means).T), means.T)
    return softmax(test @ weights - np.diag(means @ weights) / 2 + np.log(labels.mean(axis=0)), axis=1)


def neighbours(train, labels, test):
    """The votes of the five nearest rows."""
    distances = (train**2).sum(axis=1) - 2 * test @ train.T
    return labels[np.argpartition(distances, 5, axis=1)[:, :5]].mean(axis=1)


def stump(train, labels, test):
    """One split, at the best of each input's deciles. It has two scores, and jumps between samples."""
    cuts = np.quantile(train, np.arange(1, 10) / 10, axis=0)
    above = (train[:, None] > cuts).reshape(len(train), -1)
    counts = np.stack([(~above).T @ labels, above.T @ labels]) + 0.5
    proportions = counts / counts.sum(axis=2, keepdims=True)
    best = (counts * proportions).sum(axis=(0, 2)).argmax()
    return proportions[(test[:, best % INPUTS] > cuts.flat[best]).astype(int), best]


LEARNERS = {"linear": linear, "neighbours": neighbours, "stump": stump}
CASES = {
    "60 rows": Case(60, prevalence=0.4),
    "200 rows": Case(200),
    "2,000 rows": Case(2000),
    "no signal": Case(200, signal=0),
    "nearly perfect": Case(100, signal=4),
    "5 % positive": Case(400, prevalence=0.05),
    "threshold 0.1": Case(400, prevalence=0.07, threshold=0.1),
    "50 groups of 8": Case(400, group_size=8, prevalence=0.4),
    "three classes": Case(200, classes=3, prevalence=0.6),
    "10ho": Case(200, scheme="10ho"),
    "5x2cv": Case(200, scheme="5x2cv"),
    "2cv": Case(200, scheme="2cv"),
    "5x5cv": Case(200, scheme="5x5cv"),
    "folds of 150, 44 and 6": Case(200, fold_sizes=(150, 44, 6)),
}


def predict(learner, inputs, outcomes, split):
    labels = np.eye(len(outcomes.classes))[outcomes.outcome[split.train]]
    scores = learner(inputs[split.train], labels, inputs[split.test])
    return Prediction(split.test, scores, scores.argmax(axis=1))


def measures(held):
    return {measure.name: measure.estimate(held) for measure in listed_measures(held.scores.shape[1])}


def expected(case, learner, generator, repeats, fresh=3000):
    """Each measure's mean over new training sets, each scored on ``fresh`` new rows."""
    found = []
    for _ in range(repeats):
        inputs, outcomes, splits = case.study(generator)
        sizes = np.array([len(split.test) for split in splits])
        split = splits[generator.choice(len(splits), p=sizes / sizes.sum()) if case.fold_sizes else 0]
        new_inputs, new = case.sample(generator, fresh)
        outcome = np.concatenate([outcomes.outcome, new.outcome])
        both = Outcomes(outcomes.name, outcomes.classes, INPUTS, outcome, np.arange(len(outcome)), None)
        split = Split(case.scheme, 0, split.train, case.rows + np.arange(fresh))
        test = predict(learner, np.vstack([inputs, new_inputs]), both, split)
        held = hold_out(both, [split], [test], CallRule(case.threshold))
        found.append({name: estimate.value for name, estimate in measures(held).items()})
    return pd.DataFrame(found).mean()


def coverage(case, learner, repeats, seed=0):
    """For each measure, the proportion of intervals that are ``covered``, and their mean ``width``."""
    generator = np.random.default_rng(seed)
    target, rows = expected(case, learner, generator, repeats), []
    for _ in range(repeats):
        inputs, outcomes, splits = case.study(generator)
        tests = [predict(learner, inputs, outcomes, split) for split in splits]
        held = hold_out(outcomes, splits, tests, CallRule(case.threshold))
        for name, estimate in measures(held).items():
            low, high = interval(estimate, held.sampling)
            if not np.isnan(low):
                rows.append((name, low <= target[name] <= high, high - low))
    return pd.DataFrame(rows, columns=["measure", "covered", "width"]).groupby("measure", sort=False).mean()


def lucky_winners(case, repeats, seed=0):
    """The plain and the corrected AUC of the best of ten learners, with the outcomes shuffled."""

    def on_one_input(column):
        def learner(train, labels, test):
            risk = expit(np.cov(train[:, column], labels[:, 1])[0, 1] * test[:, column])
            return np.column_stack([1 - risk, risk])

        return learner

    def on_half(train, labels, test):
        return neighbours(train[:, :3], labels, test[:, :3])

    learners = [*LEARNERS.values(), on_half, *map(on_one_input, range(INPUTS))]
    generator, rows = np.random.default_rng(seed), []
    for repeat in range(repeats):
        inputs, outcomes, splits = case.study(generator)
        inputs = generator.permutation(inputs)
        fits = [
            Fit(
                outcomes.name,
                split,
                str(number),
                Result("ok", test=predict(learner, inputs, outcomes, split)),
            )
            for split in splits
            for number, learner in enumerate(learners)
        ]
        winner = assess(outcomes, fits, repeat).winner
        rows.append((winner.auc, winner.corrected, winner.low <= 0.5 <= winner.high))
    return pd.DataFrame(rows, columns=["plain", "corrected", "covered"])


def main():
    parser = argparse.ArgumentParser(description="Simulate the coverage of clinbridge's intervals.")
    parser.add_argument("--repeats", type=int, default=200, help="studies for each case and learner")
    repeats = parser.parse_args().repeats
    parts = {
        (title, name): coverage(case, learner, repeats)
        for title, case in CASES.items()
        for name, learner in LEARNERS.items()
    }
    covered = pd.DataFrame({key: part["covered"] for key, part in parts.items()}).T
    widths = [part["width"]["auc"] for part in parts.values()]
    print(covered.assign(auc_width=widths).round(3).to_string(na_rep=""))
    print(f"\nCoverage: least {covered.min(axis=None):.3f}, mean {covered.mean(axis=None):.3f}")
    print("\nShuffled outcomes, 200 rows, the best of ten learners:")
    print(lucky_winners(Case(200), repeats).mean().round(3).to_string())


if __name__ == "__main__":
    main()
