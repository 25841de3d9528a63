"""Fit one learner on all rows of a table."""

from pathlib import Path
from typing import Any, Unpack

from bridge.data.files.readers import Source
from bridge.data.options import DataOptions
from bridge.experiment.options import RunOptions
from bridge.models.fitting import FittedModel, fit_model
from bridge.studies.arguments import with_keywords_of
from bridge.studies.keys import FilePath, NameOrObject, Protocol
from bridge.studies.keywords import TableKeywords
from bridge.studies.study import Study
from bridge.studies.tables import ReadingKeys, UnreadTable


class FitStudy(Study[FittedModel], ReadingKeys):
    """The arguments of ``fit``."""

    kind = "fit"

    table: UnreadTable
    learner: NameOrObject = "ensemble"
    protocol: Protocol | None = None
    seed: int = RunOptions.seed
    out: FilePath | None = None
    progress: bool = True

    def _run(self) -> FittedModel:
        return fit_model(
            self.table,
            data=DataOptions(**self.reading),
            learner=self.learner,
            out=self.out,
            protocol=self.protocol,
            seed=self.seed,
            show_check=self.progress,
        )


@with_keywords_of(DataOptions)
def fit(
    source: Source,
    target: str | None = None,
    *,
    learner: Any = "ensemble",
    out: Path | str | None = None,
    protocol: str | None = None,
    seed: int = RunOptions.seed,
    data: DataOptions | None = None,
    show_check: bool = True,
    **keywords: Unpack[TableKeywords],
) -> FittedModel:
    """Check a table, and fit one learner on all its rows.

    Parameters
    ----------
    source : str, Path or data frame
        The table.
    target : str, default=None
        The outcome column. It is needed, here or in ``data``.
    learner : str or estimator, default="ensemble"
        A catalogue id, an ``mlr:``, ``weka:`` or ``py:`` name, or a scikit-learn estimator.
    out : str or Path, default=None
        The model file to write. By default the model is only returned.
    protocol : {"sound", "paper"}, default=None
        ``"sound"`` imputes, codes and scales as the learner needs. ``"paper"`` does none of that.
        By default ``"sound"``, or the protocol of a ``Classifier`` that is given as the learner.
    seed : int, default=1
        Seeds the learner. A seed that the learner fixes itself wins.
    data : DataOptions, default=None
        How to read the table.
    show_check : bool, default=True
        Print how the table was read on standard error. ``progress=False`` also turns it off.
    **keywords
        Fields of ``DataOptions``, such as ``positive`` and ``drop``. They win over ``data``.

    Returns
    -------
    FittedModel
        The model, for ``predict``.

    Raises
    ------
    InputError
        If the table, the learner or a keyword cannot be used, or the check has questions.
    FitError
        If the learner fails.

    Examples
    --------
    >>> import bridge
    >>> model = bridge.fit("cohort.csv", "outcome", learner="LR", out="risk.model")  # doctest: +SKIP
    """
    return FitStudy.from_keywords(
        {"progress": show_check, **keywords},
        data,
        table=source,
        target=target,
        learner=learner,
        out=out,
        protocol=protocol,
        seed=seed,
    ).run()
