"""What a shareable file may say of a failed fit.

A learner's message can quote a cell in any form, so none is searched for cells. A message is passed on only
if it is one of ours, and otherwise a fixed sentence stands for it.
"""

import builtins
import re

WITHHELD = "its own message may quote the data, so only `clinbridge report` on the run folder prints it"
# Our own messages. Their numbers are counts, sizes and settings.
_OURS = re.compile(
    "|".join(
        [
            r"out of memory",
            r"stopped at the time limit of [\d.e+-]+ s",
            r"its process (was killed, most likely for lack of memory|crashed \(SIG[A-Z]+\))",
            r"its process exited with status \d+",
            r"skipped: [\d,]+ training rows need about \d+ GB of memory, and there is \d+ GB in all",
            r"the (complete )?training rows hold (one|no) class only",
            r"this learner takes two classes, and there are \d+",
            r"the learner was fitted with other classes than the table has",
            r"too few training (rows|groups) hold each class to tune on inner splits",
            r"the complete rows of no inner split hold two classes",
            r"every input is constant in the training rows",
            r"the learner gave scores of shape \([\d, ]*\), not \(\d+, \d+\)",
            r"the learner gave (NaN or infinite scores|no known class) for \d+ of \d+ rows",
            r"the learner did not give one label for each of \d+ rows",
            r"a class has fewer than two known values in a column, so its spread is unknown",
            r"the network's weights overflowed\. Lower learningrate or scale the inputs\.",
            r"the Gaussian process did not converge in \d+ steps\. Raise tol\.",
        ]
    )
)
# Frequent causes: a pattern in a runtime's message, and our words for it.
_CAUSES = {
    r"^every candidate failed": "every candidate of its tuning failed",
    r"constant within groups": "an input is constant within the classes",
    r"\bsingular\b|rank deficien": "a singular matrix",
    r"(not|failed to) converge": "no convergence",
    r"could not convert string to float": "a category reached a step that takes only numbers",
    r"Found unknown categories": "its encoder met a category that the training rows lack",
    r"not columns of the dataframe|not a column of the dataframe": "it names a column that is no input",
    r"no candidate of its search could be scored": "no candidate of its search could be scored",
    r"contains NaN": "missing values",
    r"Negative values in data": "negative values",
}


def shareable(message: str) -> str:
    """Return text for ``message`` that is known to hold no cell's value.

    >>> shareable("IndexError: index 107 is out of bounds").partition(";")[0]
    'the learner failed (IndexError)'
    """
    if not message or _OURS.fullmatch(message):
        return message
    known = [cause for pattern, cause in _CAUSES.items() if re.search(pattern, message, re.IGNORECASE)]
    kind = getattr(builtins, message.partition(":")[0], None)
    if isinstance(kind, type) and issubclass(kind, Exception):
        known.append(kind.__name__)
    return f"the learner failed ({known[0]}); {WITHHELD}" if known else f"the learner failed; {WITHHELD}"
