"""Add the fixtures of a new model format: python -m tests.models.make_fixtures

Those of earlier formats stand for users' files, and are never made again.
"""

from pathlib import Path

import bridge
from bridge.models.file import FORMAT_VERSION
from tests.patients import patients

FIXTURES = Path(__file__).parents[1] / "fixtures" / "models"
LEARNERS = ("LDA", "J48", "CART", "GLM", "LR", "ensemble", "OLA", "LDA-py")


def main():
    folder = FIXTURES / f"format-{FORMAT_VERSION}"
    folder.mkdir(parents=True)
    patients(12, seed=1).to_csv(folder / "new.csv", index=False)
    for learner in LEARNERS:
        model = bridge.fit(patients(50), "outcome", learner=learner, out=folder / f"{learner}.model")
        bridge.predict(model, folder / "new.csv", out=folder / f"{learner}.csv")


if __name__ == "__main__":
    main()
