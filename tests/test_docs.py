"""The manual's examples run, and what it generates from the code is current."""

import doctest
import importlib
import re
import shlex
import subprocess
from pathlib import Path

import numpy as np
import pytest
import typer
from typer.testing import CliRunner

from bridge.cli.app import app
from bridge.learners.catalogue.listing import markdown
from tests.tables import blobs

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
WITH_DOCTESTS = [
    ".".join(file.relative_to(ROOT).with_suffix("").parts)
    for file in sorted((ROOT / "bridge").rglob("*.py"))
    if ">>> " in file.read_text(encoding="utf-8")
]
# Added to a command that would otherwise be a whole study. The last of a repeated option wins.
SMALL = {
    "replicate benchmark": "--datasets wpbc --schemes 5x2cv --learners LDA,CART,1-R",
    "replicate selection": "--datasets wbc",
}
SMALL_EXTENSION = "--datasets wpbc,cohort.csv:outcome --learners LDA,Ours=py:mine.Model"
every_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def blocks(page, *languages):
    found = re.findall(r"^```(\w+)\n(.*?)^```", page.read_text(encoding="utf-8"), re.MULTILINE | re.DOTALL)
    return [(language, code.replace("\\\n", "")) for language, code in found if language in languages]


def run_shell(code):
    """clinbridge runs in this process, where the engines are warm. A shell runs the other lines."""
    for part in filter(str.strip, re.split(r"^(clinbridge .*)$", code, flags=re.MULTILINE)):
        if not part.startswith("clinbridge "):
            subprocess.run(["bash", "-ec", part], check=True)
            continue
        arguments = shlex.split(part, comments=True)[1:]
        small = SMALL_EXTENSION if "--control" in arguments and "replicate" in arguments else None
        arguments += (small or SMALL.get(" ".join(arguments[:2]), "")).split()
        if arguments[0] == "compare" and "--learners" not in arguments:
            arguments += ["--learners", "LR,C50"]
        result = CliRunner().invoke(app, arguments, catch_exceptions=False)
        assert result.exit_code == 0, result.output
        assert result.stdout


@pytest.mark.parametrize("page", [p for p in PAGES if blocks(p, "sh", "python")], ids=lambda page: page.name)
def test_examples_run(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    inputs, outcome = blobs(gap=0.8)
    cohort = inputs.assign(smoker=np.resize(["yes", "no", "no"], len(inputs)), outcome=outcome)
    cohort.to_csv("cohort.csv", index=False)
    cohort.to_excel("cohort.xlsx", index=False)
    for language, code in blocks(page, "sh", "python"):
        if language == "sh":
            run_shell(code)
        else:
            exec(code, {"__name__": "example"})


def test_commands_that_cannot_run_here_use_real_options():
    lines = [line for page in PAGES for _, code in blocks(page, "console") for line in code.splitlines()]
    commands = [shlex.split(line, comments=True)[1:] for line in lines if line.startswith("clinbridge ")]
    assert len(commands) > 5
    for arguments in commands:
        result = CliRunner().invoke(app, [*arguments, "--help"])
        assert result.exit_code == 0, result.output


@every_page
def test_links_lead_somewhere(page):
    for target in re.findall(r"\]\((?!https?:)([^)]+)\)", page.read_text(encoding="utf-8")):
        path, _, anchor = target.partition("#")
        file = page.parent / path if path else page
        assert file.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", file.read_text(encoding="utf-8"), re.MULTILINE)
            assert anchor in [
                re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings
            ]


def test_the_learner_table_is_the_catalogue():
    assert (ROOT / "docs" / "learners.md").read_text(encoding="utf-8").endswith(markdown())


@pytest.mark.parametrize("module", WITH_DOCTESTS)
def test_docstring_examples_run(module):
    failed, attempted = doctest.testmod(importlib.import_module(module))
    assert attempted and not failed


def command_paths(command, path=()):
    yield path
    for name, child in getattr(command, "commands", {}).items():
        yield from command_paths(child, (*path, name))


@pytest.mark.parametrize("path", list(command_paths(typer.main.get_command(app))), ids=" ".join)
def test_every_help_has_an_example(path):
    printed = CliRunner().invoke(app, [*path, "--help"]).output
    assert re.search(rf"Examples?:\s+clinbridge {' '.join(path)}", printed)
