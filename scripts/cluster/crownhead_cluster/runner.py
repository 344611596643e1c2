"""Hands jobs to Dask, which orders, places and retries them, and waits for the outcome."""

import json
import shlex
import time
import uuid
from collections.abc import Sequence
from dataclasses import dataclass
from queue import Empty, SimpleQueue
from subprocess import CalledProcessError
from typing import Any

from distributed import Client, Future, KilledWorker

from . import units
from .errors import USAGE, DriverError, MissingNeedError
from .program import Job, Program, ending
from .progress import Progress
from .remote import MEMORY, job_task

POLL_SECONDS = 0.5
WORKER_CHECK_SECONDS = 2


@dataclass(frozen=True)
class Runner:
    client: Client
    program: Program
    progress: Progress
    retries: int
    wait_seconds: float
    """How long a job may have no worker that is large enough."""

    def slots(self) -> int:
        """How many jobs the workers can run at once, memory aside."""
        self._await_worker(None)
        return max(1, sum(worker["nthreads"] for worker in self._workers()))

    def run(self, jobs: Sequence[Job], label: str) -> None:
        """Runs jobs that are listed after their needs, and raises the error of one that fails."""
        self._await_worker(max(jobs, key=lambda job: job.memory_bytes, default=None))
        ended: SimpleQueue[Future[None]] = SimpleQueue()
        # Every future is held to the end. Dask would otherwise answer the loss of a worker by
        # repeating all the ancestors of its results, and not just those results.
        futures = self._submit(jobs)
        try:
            for future in futures:
                future.add_done_callback(ended.put)
            self._follow(dict(zip((f.key for f in futures), jobs, strict=True)), ended, label)
        finally:
            for future in futures:
                future.release()

    def _submit(self, jobs: Sequence[Job]) -> list[Future[None]]:
        # A scheduler may remember the tasks of an earlier run, but only the files say what is done.
        run = uuid.uuid4().hex
        futures: dict[str, Future[None]] = {}
        for place, job in enumerate(jobs):
            futures[job.id] = self.client.submit(
                job_task(job.id, self.program.command(job.args)),
                *(futures[need] for need in job.needs),
                key=f"{job.args[0]}-{job.id}-{run}",
                resources={MEMORY: job.memory_bytes},
                retries=self.retries,
                # The order of the plan is the one that keeps the least on disk.
                priority=-place,
            )
        return list(futures.values())

    def _follow(self, left: dict[Any, Job], ended: SimpleQueue[Future[None]], label: str) -> None:
        count, positions = len(left), sum(job.positions for job in left.values())
        solved, last_check = 0, time.monotonic()
        while left:
            try:
                future = ended.get(timeout=POLL_SECONDS)
            except Empty:
                pass
            else:
                if future.status in ("error", "cancelled"):
                    raise _failure(future)
                solved += left.pop(future.key).positions
            if left and time.monotonic() - last_check >= WORKER_CHECK_SECONDS:
                self._await_worker(max(left.values(), key=lambda job: job.memory_bytes))
                last_check = time.monotonic()
            share = f", {solved * 100 // positions}% of the positions" if positions else ""
            elapsed = units.duration(self.progress.seconds())
            self.progress.show(
                f"{label}: {count - len(left):,} of {count:,} jobs{share}, {elapsed}"
            )

    def _workers(self) -> list[dict[str, Any]]:
        if self.client.status != "running":
            raise DriverError("the scheduler has gone; the same command resumes")
        return list(self.client.scheduler_info(n_workers=-1)["workers"].values())

    def _await_worker(self, job: Job | None) -> None:
        """Dask would keep a job for ever that no worker has the memory for."""
        deadline = time.monotonic() + self.wait_seconds
        while True:
            sizes = [worker["resources"].get(MEMORY, 0) for worker in self._workers()]
            if sizes and (job is None or max(sizes) >= job.memory_bytes):
                return
            lack = "the scheduler has no worker"
            if sizes and job:
                lack = (
                    f"job {job.id} needs {units.size(job.memory_bytes)} of memory, but the largest "
                    f"worker has {units.size(max(sizes))}"
                )
            # A local cluster replaces a dead worker, but never gains a larger one.
            if time.monotonic() >= deadline or (sizes and self.client.cluster):
                advice = "start one" if not sizes else "give a worker more"
                raise DriverError(f"{lack}; {advice}, and the same command resumes", USAGE)
            self.progress.show(f"Waiting: {lack}")
            time.sleep(POLL_SECONDS)


def _failure(future: Future[None]) -> DriverError:
    """What went wrong, in the job's own words if it had any."""
    if future.status == "cancelled":
        return DriverError("the scheduler has gone, or dropped the jobs; the same command resumes")
    error = future.exception()
    if isinstance(error, KilledWorker):
        return DriverError(f"workers keep dying while they run {error.task}; is memory short?")
    source = "".join(getattr(error, "__notes__", ["a job failed"]))
    if not isinstance(error, CalledProcessError):
        return DriverError(f"{source}: {error}")
    message = f"{source}: it {ending(error.returncode)}\n$ {shlex.join(error.cmd)}\n{error.stderr}"
    kind = MissingNeedError if _names_missing_need(error.stdout) else DriverError
    return kind(message.rstrip())


def _names_missing_need(output: str) -> bool:
    try:
        return "missing_need" in json.loads(output)
    except (ValueError, TypeError):
        return False
