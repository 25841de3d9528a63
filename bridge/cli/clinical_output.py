"""A comparison or a validation in the terminal."""

from typing import TYPE_CHECKING

from bridge.cli.output import print_table

if TYPE_CHECKING:
    from bridge.analysis.clinical.assessment import Assessment
    from bridge.analysis.ranks.ranking import Ranking
    from bridge.experiment.run import Run

# With these the table fits 80 columns.
SHORT_HEADINGS = {
    "AUC": "AUC (95 % interval)",
    "Average precision": "AP",
    "Brier score": "Brier",
    "Sensitivity": "Sens",
    "Specificity": "Spec",
    "Balanced accuracy": "Balanced",
}


def print_assessment(run: "Run", assessment: "Assessment") -> None:
    from bridge.report.clinical.tables import footnotes, measure_table
    from bridge.report.clinical.text import cautions, finding, threshold_rule

    print(f"\n{assessment.truth.name}, {assessment.scheme}\n")
    if assessment.outputs:
        table = measure_table(assessment, run.learners, intervals=False).rename(columns=SHORT_HEADINGS)
        headings = list(table.columns)
        print_table(headings, table.itertuples(index=False), numeric=headings[2:])
        labels = {name: info.label for name, info in run.learners.items()}
        rule = [threshold_rule(run, assessment)] if len(assessment.truth.classes) == 2 else []
        print("", *rule, *footnotes(assessment), *cautions(assessment, labels), "", sep="\n")
    print(*finding(run, assessment), sep="\n")


def print_ranks(run: "Run", scheme: str, ranking: "Ranking") -> None:
    from bridge.report.ranks.text import rank_table, sentences

    labelled = ranking.renamed({name: info.label for name, info in run.learners.items()})
    table = rank_table(labelled, "AUC")
    print(f"\nAll tables, {scheme}\n")
    print_table(list(table.columns), table.itertuples(index=False), numeric=list(table.columns[1:]))
    print("", *sentences(labelled), sep="\n")
