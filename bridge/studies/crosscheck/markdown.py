"""A cross-check as Markdown, for a pull request."""

import re
from collections.abc import Sequence

from bridge.studies.crosscheck.agreement import overall
from bridge.studies.crosscheck.fitted.verdicts import FittedOnTable
from bridge.studies.crosscheck.tables import Case, Cases, condition_of, decisive_case, pair_verdict

_MARKUP = re.compile(r"[\\`*_\[\]<>|~&#$!]")
# Where a forge would make a link or notify somebody.
_LINKS = re.compile(r"(?<=@)|(?<=:)(?=//)|(?<=www)(?=\.)")


def markdown(cases: Cases) -> str:
    """A heading with the run's verdict, a row for each pair, and then each pair's notes and cause."""
    settings = next(iter(cases.values()))[0].settings
    verdicts = [pair_verdict(listed) for listed in cases.values()]
    n_passed = sum(verdict in settings.passing for verdict in verdicts)
    lines = [
        f"## Cross-check: {overall(verdicts)}",
        "",
        f"{n_passed} of {len(verdicts)} passed. Required: {' or '.join(settings.passing)}.",
        "",
        "| Original | Port | Verdict | Finding |",
        "| --- | --- | --- | --- |",
    ]
    for verdict, case in zip(verdicts, map(decisive_case, cases.values()), strict=True):
        shown = verdict if verdict in settings.passing else f"**{verdict}**"
        finding = _text(f"On {case.dataset}, {case.reason}.")
        lines.append(f"| {_text(case.pair.original_label)} | {_text(case.pair.port)} | {shown} | {finding} |")
    for listed in cases.values():
        lines += _details(listed)
    return "\n".join(lines) + "\n"


def _details(cases: Sequence[Case]) -> list[str]:
    pair = cases[0].pair
    points = [*filter(None, map(condition_of, cases)), *pair.notes]
    points += [
        f"Made-up rows of {case.dataset}: {case.made_up_summary}."
        for case in cases
        if isinstance(case, FittedOnTable) and case.made_up_summary
    ]
    code = []
    if found := pair.explanation:
        status = "verified" if found.verified else "not verified"
        points += [f"Cause ({status}): {found.cause}."] if found.cause else []
        points += found.sentences
        fence = "`" * max(3, 1 + max(map(len, re.findall("`+", found.code)), default=0))
        code = ["", f"{fence}python", found.code.rstrip(), fence] if found.code else []
    if not points:
        return []
    return ["", f"### {_text(pair.title)}", "", *(f"- {_text(point)}" for point in points), *code]


def _text(text: str) -> str:
    """Text that stays text, on one line."""
    return _LINKS.sub("&#8203;", _MARKUP.sub(r"\\\g<0>", " ".join(text.split())))
