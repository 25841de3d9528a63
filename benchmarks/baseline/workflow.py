"""The papers' own workflow: mlr's benchmark(), H2O through its R client, and Weka's command line.

Tables have numeric inputs, ``outcome`` (neg or pos) and ``fold``. Each function returns one row per
prediction, with ``learner``, ``dataset``, ``row``, ``score`` and the learner's wall ``seconds``.
"""

import io
import json
import shlex
import socket
import subprocess
import time
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass
from os import pathsep
from pathlib import Path

import pandas as pd

from bridge.engines import java, toolchain
from bridge.learners.learner import Learner
from bridge.paths import sources

SEED = 1
# What the H2O engine sets so that deep learning repeats.
REPEATABLE_DL = {"reproducible": True, "score_interval": 1e6}


@dataclass(frozen=True)
class Workload:
    tables: Mapping[str, pd.DataFrame]
    folds: Sequence[int]
    folder: Path
    cores: int


def run_mlr(work: Workload, learners: Sequence[Learner]) -> pd.DataFrame:
    tools = toolchain.ensure()
    for name, table in work.tables.items():
        table.to_csv(work.folder / f"{name}.csv", index=False)
    uses_h2o = any(learner.engine == "h2o" for learner in learners)
    with private_h2o(work) if uses_h2o else nullcontext(0) as port:
        settings = {
            "folder": str(work.folder),
            "datasets": list(work.tables),
            "folds": list(work.folds),
            "cores": work.cores,
            "seed": SEED,
            "h2o_port": port,
            "port_source": str(sources("r") / "saednn.R"),
            "learners": {
                learner.id: {"implementation": learner.implementation, "options": _mlr_options(learner)}
                for learner in learners
            },
        }
        (work.folder / "settings.json").write_text(json.dumps(settings))
        script = Path(__file__).with_name("mlr_benchmark.R")
        _run([tools.prefix / "bin" / "Rscript", script, work.folder / "settings.json"], work)
    return pd.read_csv(work.folder / "mlr-predictions.csv", engine="pyarrow")


def run_weka(work: Workload, learners: Sequence[Learner]) -> pd.DataFrame:
    """One JVM per fit. Writing the ARFF files is not counted in a learner's seconds."""
    files = {
        incomplete: [_write_fold(work, name, fold, incomplete) for name in work.tables for fold in work.folds]
        for incomplete in {learner.accepts.missing for learner in learners}
    }
    tools = toolchain.ensure()
    start: list[str | Path] = [
        tools.java,
        "-Dweka.packageManager.offline=true",
        "-cp",
        pathsep.join(java.classpath(tools)),
    ]
    output = "weka.classifiers.evaluation.output.prediction.CSV -distribution -decimals 15"

    def fit(learner: Learner, name: str, rows: pd.Index, train: Path, test: Path) -> pd.DataFrame:
        options = shlex.split(str(learner.options or ""))
        command: list[str | Path] = [
            *start,
            learner.implementation,
            "-t",
            train,
            "-T",
            test,
            "-classifications",
            output,
        ]
        printed = _run([*command, *options], work)
        lines = printed[printed.index("inst#") :].replace("*", "").strip()
        scores = pd.read_csv(io.StringIO(lines), header=None, skiprows=1).iloc[:, -1].to_numpy()
        return pd.DataFrame({"learner": learner.id, "dataset": name, "row": rows, "score": scores})

    found = []
    with ThreadPoolExecutor(work.cores) as threads:
        for learner in learners:
            started = time.perf_counter()
            futures = [threads.submit(fit, learner, *fold) for fold in files[learner.accepts.missing]]
            predictions = pd.concat([future.result() for future in futures])
            found.append(predictions.assign(seconds=time.perf_counter() - started))
    return pd.concat(found)


@contextmanager
def private_h2o(work: Workload) -> Iterator[int]:
    """H2O on a free loopback port. A node list that holds only itself stops it looking for others."""
    tools = toolchain.ensure()
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    (work.folder / "nodes").write_text(f"127.0.0.1:{port}\n")
    command: list[str | Path] = [
        tools.java,
        "-jar",
        tools.h2o_jar,
        "-ip",
        "127.0.0.1",
        "-web_ip",
        "127.0.0.1",
        "-port",
        str(port),
    ]
    command += [
        "-flatfile",
        work.folder / "nodes",
        "-nthreads",
        str(work.cores),
        "-ice_root",
        work.folder.as_uri(),
    ]
    log = work.folder / "h2o.log"
    with log.open("w") as printed:
        server = subprocess.Popen(command, stdout=printed, stderr=printed, env=tools.environment())
    try:
        while "Open H2O Flow" not in log.read_text():
            if server.poll() is not None:
                raise RuntimeError(log.read_text()[-2000:])
            time.sleep(0.1)
        yield port
    finally:
        server.kill()
        server.wait()


def _mlr_options(learner: Learner) -> dict[str, object]:
    assert isinstance(learner.options, Mapping)
    options = dict(learner.options)
    if learner.engine == "r" or learner.implementation.endswith("glm"):
        options.pop("seed", None)
    return options | (REPEATABLE_DL if learner.implementation.endswith("deeplearning") else {})


def _write_fold(work: Workload, name: str, fold: int, incomplete: bool) -> tuple[str, pd.Index, Path, Path]:
    table = work.tables[name] if incomplete else work.tables[name].dropna()
    held_out = table["fold"] == fold
    inputs = table.drop(columns=["fold", "outcome"])
    varying = list(inputs.columns[inputs[~held_out].nunique() > 1])
    header = ["@relation table", *(f"@attribute {column} numeric" for column in varying)]
    header += ["@attribute outcome {neg,pos}", "@data", ""]
    train, test = (work.folder / f"{name}-{fold}-{incomplete}-{part}.arff" for part in ("train", "test"))
    for file, rows in ((train, ~held_out), (test, held_out)):
        body = table.loc[rows, [*varying, "outcome"]].to_csv(index=False, header=False, na_rep="?")
        file.write_text("\n".join(header) + body)
    return name, table.index[held_out], train, test


def _run(command: Sequence[str | Path], work: Workload) -> str:
    environment = {**toolchain.ensure().environment(), "WEKA_HOME": str(work.folder / "weka")}
    result = subprocess.run(command, env=environment, capture_output=True, text=True)
    if result.returncode or not result.stdout:
        raise RuntimeError(result.stderr[-2000:])
    return result.stdout
