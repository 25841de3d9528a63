"""A cross-check as JUnit XML: a suite for each pair of learners, and a test for each dataset."""

import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from xml.etree.ElementTree import Element, ElementTree, SubElement, indent

from bridge.studies.crosscheck.agreement import PASSING
from bridge.studies.crosscheck.verdicts import NOT_APPLICABLE, PairOnDataset

_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
_COUNTS = {"tests": "testcase", "failures": "failure", "errors": "error", "skipped": "skipped"}


def write_junit(cases: Mapping[str, Sequence[PairOnDataset]], path: Path) -> None:
    """``different`` and ``inconclusive`` are failures, and a failed fit is an error."""
    root = Element("testsuites", name="clinbridge crosscheck")
    for listed in cases.values():
        title = listed[0].pair.title
        suite = _add(root, "testsuite", name=title)
        checked = any(case.status != NOT_APPLICABLE for case in listed)
        for case in listed:
            seconds = sum(fit.result.seconds for fit in (*case.original_fits, *case.port_fits))
            test = _add(suite, "testcase", classname=title, name=case.dataset, time=f"{seconds:.3f}")
            message = f"{case.verdict}: {case.reason}"
            if case.status == NOT_APPLICABLE and checked:
                _add(test, "skipped", message=f"{NOT_APPLICABLE}: {case.reason}")
            elif case.verdict not in PASSING:
                _add(
                    test,
                    "error" if case.status == "failed" else "failure",
                    type=case.verdict,
                    message=message,
                )
            else:
                SubElement(test, "system-out").text = message
    for parent in (root, *root):
        parent.attrib |= {name: str(len(list(parent.iter(tag)))) for name, tag in _COUNTS.items()}
    indent(root)
    ElementTree(root).write(path, encoding="utf-8", xml_declaration=True)


def _add(parent: Element, tag: str, **attributes: str) -> Element:
    return SubElement(parent, tag, {name: _NOT_IN_XML.sub(" ", text) for name, text in attributes.items()})
