"""How often a true claim of the benchmark paper's kind is called "not reproduced", with datasets withheld.

    python benchmarks/claim_verdicts.py --trials 100 --draws 500 --seed 3 --datasets 4 12 14

A trial makes the true AUCs of 25 learners on 14 datasets, and shows the rules some of the datasets through
ten noisy splits. Each of the seven claims is restated to name the learners that make it true of all 14, so
every trial tests seven true claims. Its false counterpart is the same claim with the learners shuffled.
Where a claim is true as the paper words it, that is counted apart too.
"""

import argparse
from collections.abc import Callable

import numpy as np
import pandas as pd
from scipy.special import expit

from bridge.analysis.ranks.verdicts import DRAWS, NOT_REPRODUCED, REPRODUCED, weigh
from bridge.arrays import Floats
from bridge.studies.benchmark.claims import CLAIMS
from bridge.studies.benchmark.completion import drawn_evidence
from bridge.studies.benchmark.evidence import LEARNERS, Evidence
from bridge.studies.benchmark.paper import FAMILIES

SHAPE = N_DATASETS, N_LEARNERS = 14, len(LEARNERS)
SCHEMES, N_SPLITS = ["10cv", "5x2cv"], 10
# On the logit of the AUC, in the published order.
MERIT = (13 - Evidence.published().overall_rank) / 12
FAMILY = pd.factorize(np.array(list(FAMILIES.values())))[0]


def _two_kinds(rng: np.random.Generator) -> Floats:
    """A quarter of the datasets favour quite other learners."""
    other = rng.random((N_DATASETS, 1)) < 0.25
    return np.where(other, rng.permutation(MERIT), MERIT) + rng.normal(0, 0.15, SHAPE)


# Each gives the learners' merit on each dataset. The method was chosen without the last three.
WORLDS: dict[str, Callable[[np.random.Generator], Floats]] = {
    "steady": lambda rng: MERIT + rng.normal(0, 0.15, SHAPE),
    "varied": lambda rng: MERIT + rng.normal(0, 0.4, SHAPE),
    "heavy-tailed": lambda rng: MERIT + 0.15 * rng.standard_t(2, SHAPE) * rng.uniform(0.3, 2, N_LEARNERS),
    "clustered": lambda rng: (
        MERIT + rng.normal(0, 0.4, (N_DATASETS, FAMILY.max() + 1))[:, FAMILY] + rng.normal(0, 0.1, SHAPE)
    ),
    "two-kinds": _two_kinds,
    "level": lambda rng: rng.normal(0, 0.3, SHAPE),
    "close": lambda rng: 0.2 * MERIT + rng.normal(0, 0.2, SHAPE),
    "erratic": lambda rng: MERIT + rng.normal(0, 0.1, SHAPE) - 2 * (rng.random(SHAPE) < 0.08),
    "specialists": lambda rng: (
        0.5 * MERIT + rng.normal(0, 0.3, (N_DATASETS, 2)) @ rng.normal(size=(2, N_LEARNERS))
    ),
}


def trial(world: str, n_shown: int, draws: int, rng: np.random.Generator) -> list[dict[str, object]]:
    """A row for each claim that can be tested."""
    logits = WORLDS[world](rng) + rng.normal(1.5, 0.7, (N_DATASETS, 1))
    logits = logits[:, None] + rng.normal(0, 0.05, (N_DATASETS, len(SCHEMES), N_LEARNERS))
    true = expit(logits)
    shape = (n_shown, len(SCHEMES), N_SPLITS)
    noise = rng.normal(0, 0.3, (*shape, 1)) + rng.normal(0, 0.2, (*shape, N_LEARNERS))
    by_split = true[:n_shown, :, None] + (true * (1 - true))[:n_shown, :, None] * noise
    seen, splits = by_split.mean(axis=2), {place: by_split[place] for place in np.ndindex(shape[:2])}
    shuffled = true[..., rng.permutation(N_LEARNERS)]
    truth, falsehood, here = (Evidence.of(scores, SCHEMES) for scores in (true, shuffled, seen))
    drawn = drawn_evidence(seen, splits, SCHEMES, draws, seed=int(rng.integers(2**31)))
    rows = []
    for number, claim in enumerate(CLAIMS, start=1):
        if claim.obstacle(here):
            continue
        real, unreal, found, possible = map(claim.outcome, (truth, falsehood, here, drawn))
        on_true, on_false = (weigh(found == said, possible == said).verdict for said in (real, unreal))
        as_worded = weigh(claim.parts(here), claim.parts(drawn)).verdict
        holds = claim.parts(truth).all()
        rows.append(
            {
                "claim": number,
                "true_refuted": on_true == NOT_REPRODUCED,
                "true_fails_here": (found != real).any(),
                "worded_refuted": as_worded == NOT_REPRODUCED if holds else np.nan,
                "worded_false_reproduced": np.nan if holds else as_worded == REPRODUCED,
                "false_refuted": on_false == NOT_REPRODUCED if (real != unreal).any() else np.nan,
            }
        )
    return rows


def simulate(world: str, n_shown: int, trials: int, draws: int = DRAWS, seed: int = 1) -> pd.DataFrame:
    """The rows of all trials, with 1 for yes, 0 for no and NaN where the question does not arise."""
    rng = np.random.default_rng([seed, n_shown, list(WORLDS).index(world)])
    return pd.DataFrame([row for _ in range(trials) for row in trial(world, n_shown, draws, rng)]).astype(
        float
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--trials", type=int, default=200)
    parser.add_argument("--draws", type=int, default=DRAWS)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--worlds", nargs="+", default=list(WORLDS), choices=WORLDS)
    parser.add_argument("--datasets", nargs="+", type=int, default=[1, 4, 8, 12, 14])
    given = parser.parse_args()
    for world in given.worlds:
        for n_shown in given.datasets:
            rows = simulate(world, n_shown, given.trials, given.draws, given.seed)
            rates = 100 * rows.drop(columns="claim").mean()
            worst = 100 * rows.groupby("claim")["true_refuted"].mean().max()
            figures = ", ".join(f"{name} {rate:.1f}" for name, rate in rates.items())
            print(f"{world}, {n_shown} of 14, in %: {figures}, worst_claim_refuted {worst:.1f}", flush=True)


if __name__ == "__main__":
    main()
