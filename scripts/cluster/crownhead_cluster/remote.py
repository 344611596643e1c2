"""All the code that runs on the cluster. It travels there, so the machines need only Dask."""

import os
import socket
import subprocess
from collections.abc import Callable, Sequence
from typing import Any

from distributed import Scheduler, SchedulerPlugin, Worker, WorkerPlugin

MEMORY = "memory"
"""The Dask resource by which jobs are placed, in bytes."""


def run_tethered(command: Sequence[str]) -> subprocess.CompletedProcess[str]:
    """Runs a command that cannot outlive this process, even if that is killed outright.

    The command shares a process group with a shell that waits on a pipe from here. The system
    closes the pipe however this process ends, and the shell then kills the group.
    """
    # Dask tunes the allocator for its own workers, in a way that slows crownhead.
    environment = {k: v for k, v in os.environ.items() if k != "MALLOC_TRIM_THRESHOLD_"}
    watch = ["/bin/sh", "-c", "read line; kill -s KILL 0"]
    with subprocess.Popen(watch, stdin=subprocess.PIPE, process_group=0) as tether:
        return subprocess.run(
            command,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            env=environment,
            process_group=tether.pid,
            check=False,
        )


def job_task(job_id: str, command: Sequence[str]) -> Callable[..., None]:
    """The task of a job. Being a closure, it is pickled with its code and not by name."""

    def task(*_needs: None) -> None:
        try:
            run_tethered(command).check_returncode()
        except (OSError, subprocess.CalledProcessError) as error:
            # The jobs that need this one fail with the same exception, so it names its source.
            error.add_note(f"job {job_id} failed on {socket.gethostname()}")
            raise

    return task


class DeclareMemory(WorkerPlugin):
    """Gives a worker that declares no memory resource one of the size of its memory limit."""

    name = "crownhead-memory"
    idempotent = True

    async def setup(self, worker: Worker) -> Any:
        limit = worker.memory_manager.memory_limit
        if limit and MEMORY not in worker.state.total_resources:
            await worker.set_resources(**{MEMORY: limit})


class ExpectMemory(SchedulerPlugin):
    """Counts on `DeclareMemory` from the moment that a worker joins.

    The scheduler looks at its waiting tasks only then, and not when a resource is added later.
    """

    name = "crownhead-expected-memory"
    idempotent = True

    def add_worker(self, scheduler: Scheduler, worker: str) -> None:
        state = scheduler.workers[worker]
        if state.memory_limit and MEMORY not in state.resources:
            scheduler.add_resources(worker, {MEMORY: state.memory_limit})
