"""Write baycomp_answers.json. Run it where baycomp is installed; the tests need only the answers."""

import json
from importlib.metadata import version
from pathlib import Path

import baycomp
import numpy as np

# The number of datasets, the mean and SD of the differences, the decimals of the scores, and the ROPE.
CASES = [
    (2, 0.02, 0.02, 4, 0.01),
    (4, 0.01, 0.02, 4, 0.01),
    (5, -0.02, 0.03, 4, 0.02),
    (12, 0.008, 0.015, 4, 0.01),
    (14, 0.0, 0.04, 4, 0.01),
    (14, 0.005, 0.02, 4, 0),
    (30, -0.01, 0.01, 4, 0.01),
    (54, 0.004, 0.02, 4, 0.005),
]

if __name__ == "__main__":
    rng, scores = np.random.default_rng(1), []
    for size, mean, sd, decimals, rope in CASES:
        second = rng.uniform(0.6, 0.9, size)
        scores.append(((second + rng.normal(mean, sd, size)).round(decimals), second.round(decimals), rope))
    # Whole numbers, so that sums fall on the boundaries exactly.
    scores += [(80.0 + rng.integers(-2, 4, 10), np.full(10, 80.0), rope) for rope in (1, 0.5, 0)]
    cases = []
    for first, second, rope in scores:
        # In whole units, or rounding errors would decide on which side of a boundary baycomp puts a sum.
        x, y, width = (np.round(10_000 * value) for value in (first, second, rope))
        answer = list(baycomp.SignedRankTest.probs(x, y, rope=width, nsamples=100_000, random_state=1))
        answer = answer if rope else [answer[0], 0, answer[1]]
        cases.append({"first": first.tolist(), "second": second.tolist(), "rope": rope, "answer": answer})
    lines = ",\n".join(map(json.dumps, cases))
    text = f'{{"baycomp": "{version("baycomp")}", "cases": [\n{lines}\n]}}\n'
    Path(__file__).with_name("baycomp_answers.json").write_text(text)
