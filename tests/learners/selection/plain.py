"""The selection study's rules read one row at a time, in exact arithmetic where ties matter."""

import math
from collections import Counter
from fractions import Fraction


def region(point, validation, kind, k):
    distances = [math.dist(point, other) for other in validation]
    rows = sorted(range(len(validation)), key=lambda row: round(distances[row], 9))
    if kind == "adaptive":
        least, greatest = min(distances), max(distances)
        radius = (greatest - least) / 2 if greatest > 3 * least else least
        rows = [row for row in rows if distances[row] <= radius + 1e-11]
    return rows[:k]


def choose(method, pool, near, predicted, validation, training):
    """``validation`` and ``training`` are each (truth, labels, probabilities). Returns a learner."""
    truth, labels, _ = validation
    if method == "OLA":
        return max(pool, key=lambda one: accuracy(validation, one, near))
    if method == "LCA":
        return max(
            pool, key=lambda one: accuracy(validation, one, [r for r in near if truth[r] == predicted[one]])
        )
    if method == "LCA-precision":
        called = {one: [row for row in near if labels[row][one] == predicted[one]] for one in pool}
        return max(pool, key=lambda one: accuracy(validation, one, called[one]))

    left = [one for one in pool if accuracy(validation, one, near) == 1]
    if len(left) == 1:
        return left[0]
    counts = Counter(truth[row] for row in near)
    majority = max(sorted(counts), key=counts.get)

    def criterion(rows, one):
        counted = [row for row, label in enumerate(rows[0]) if method.endswith("CA") or label == majority]
        return accuracy(rows, one, counted)

    if method.startswith("A1") or (method.startswith("A3") and not left):
        return max(
            left or pool,
            key=lambda one: (criterion(validation, one), criterion(training, one), -error(training, one)),
        )
    return max(left or pool, key=lambda one: (criterion(validation, one), -error(validation, one)))


def accuracy(answers, learner, rows):
    truth, labels, _ = answers
    return Fraction(sum(int(labels[row][learner] == truth[row]) for row in rows), len(rows) or 1)


def error(answers, learner):
    truth, _, probabilities = answers
    gaps = [
        abs(probability - (code == label))
        for label, row in zip(truth, probabilities, strict=True)
        for code, probability in enumerate(row[learner])
    ]
    return round(math.fsum(gaps) / len(gaps), 12)
