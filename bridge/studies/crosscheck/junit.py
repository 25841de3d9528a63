"""A cross-check as JUnit XML: a suite for each pair, and a test for each dataset."""

import re
from pathlib import Path
from xml.etree.ElementTree import Element, ElementTree, SubElement, indent

from bridge.studies.crosscheck.fitted.verdicts import FittedOnTable
from bridge.studies.crosscheck.tables import Case, Cases, condition_of
from bridge.studies.crosscheck.verdicts import NOT_APPLICABLE

_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_COUNTS = {"tests": "testcase", "failures": "failure", "errors": "error", "skipped": "skipped"}


def write_junit(cases: Cases, path: Path) -> None:
    """A crash or a failed fit is an error, and any other verdict that does not pass is a failure."""
    root = Element("testsuites", name="clinbridge crosscheck")
    for listed in cases.values():
        title = listed[0].pair.title
        suite = _add(root, "testsuite", name=title)
        checked = any(case.status != NOT_APPLICABLE for case in listed)
        for case in listed:
            seconds = sum(fit.result.seconds for fit in (*case.original_fits, *case.port_fits))
            test = _add(suite, "testcase", classname=title, name=case.dataset, time=f"{seconds:.3f}")
            if case.status == NOT_APPLICABLE and checked:
                _add(test, "skipped", message=f"{NOT_APPLICABLE}: {case.reason}")
            elif case.verdict not in case.settings.passing:
                tag = "error" if case.status == "failed" or case.verdict == "error" else "failure"
                _add(test, tag, _details(case), type=case.verdict, message=f"{case.verdict}: {case.reason}")
            else:
                _add(test, "system-out", _details(case))
    for parent in (root, *root):
        parent.attrib |= {name: str(len(list(parent.iter(tag)))) for name, tag in _COUNTS.items()}
    # The schema has this count for a suite only.
    del root.attrib["skipped"]
    indent(root)
    ElementTree(root).write(path, encoding="utf-8", xml_declaration=True)


def _details(case: Case) -> str:
    lines = [f"{case.verdict}: {case.reason}", condition_of(case)]
    if isinstance(case, FittedOnTable) and case.made_up_summary:
        lines.append(f"Made-up rows: {case.made_up_summary}.")
    if case.pair.explanation and case.verdict not in case.settings.passing:
        lines.append(str(case.pair.explanation))
    return "\n".join(filter(None, lines))


def _add(parent: Element, tag: str, text: str = "", **attributes: str) -> Element:
    added = SubElement(parent, tag, {name: _NOT_IN_XML.sub(" ", value) for name, value in attributes.items()})
    added.text = _NOT_IN_XML.sub(" ", text) or None
    return added
