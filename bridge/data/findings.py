"""What reading a table has to tell the user, and to ask."""

import shlex
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field

from bridge.errors import InputError


class Question(InputError):
    """A doubt whose answer would change the result. Its message names the option that settles it."""


@dataclass
class Findings:
    """Notes go into reports, so they hold no cell. Questions stop the run, and may quote cells."""

    notes: list[str] = field(default_factory=list)
    questions: list[str] = field(default_factory=list)

    @contextmanager
    def collecting(self) -> Iterator[None]:
        """Keep a question that the block raises, and go on, so that all are asked at once."""
        try:
            yield
        except Question as question:
            if str(question) not in self.questions:
                self.questions.append(str(question))


def stop_on(questions: Sequence[str], source: str) -> None:
    """Raise one ``InputError`` that asks all the questions, if there are any."""
    if len(questions) == 1:
        raise InputError(f"{source}: {questions[0]}")
    if questions:
        numbered = (f"{number}. {text}" for number, text in enumerate(questions, 1))
        raise InputError("\n".join([f"{source} raises {len(questions)} questions.", *numbered]))


def option(flag: str, value: str) -> str:
    """An option as it can be pasted into a shell."""
    if flag in ("--drop", "--keep", "--categorical") and ("," in value or value.startswith('"')):
        value = '"' + value.replace('"', '""') + '"'
    return f"{flag} {shlex.quote(value)}"
