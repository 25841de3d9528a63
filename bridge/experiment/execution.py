"""Run jobs through an executor: threads that each wait on an engine's process, or a cluster."""

import threading
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import contextmanager

from bridge.engines import client
from bridge.engines.records import TrainingData
from bridge.engines.workers.pool import POOL
from bridge.errors import FitError, FitTimeout
from bridge.experiment.options import RunOptions
from bridge.experiment.plan import Job
from bridge.experiment.resources import default_jobs
from bridge.experiment.run import Result

Submit = Callable[[Job], "Future[Result]"]


def run_job(job: Job, table: TrainingData, timeout: float) -> Result:
    """Make one fit. Whatever the learner does, that costs this fit alone."""
    split = job.split
    try:
        answer = client.evaluate(
            job.token, table, job.spec, job.seed, split.train, split.test, job.training, timeout
        )
    except FitTimeout as error:
        return Result("timeout", str(error), timeout)
    except FitError as error:
        return Result("failed", str(error))
    return Result("ok", "", answer.seconds, answer.cpu_seconds, answer.test, answer.training)


@contextmanager
def local_executor(
    jobs: Sequence[Job], tables: Mapping[str, TrainingData], options: RunOptions
) -> Iterator[Submit]:
    """Leaving the block early, as on Ctrl-C, kills the fits that are under way."""
    threads: set[int] = set()
    running: set[Future[Result]] = set()
    workers = options.jobs or default_jobs(max(job.bytes_needed for job in jobs))
    executor = ThreadPoolExecutor(workers, initializer=lambda: threads.add(threading.get_ident()))

    def submit(job: Job) -> Future[Result]:
        future = executor.submit(run_job, job, tables[job.token], options.timeout)
        running.add(future)
        future.add_done_callback(running.discard)
        return future

    try:
        yield submit
    finally:
        executor.shutdown(wait=False, cancel_futures=True)
        # Again and again, since a thread may be just about to start a worker.
        while unfinished := running.copy():
            POOL.interrupt(threads)
            wait(unfinished, timeout=0.05)
