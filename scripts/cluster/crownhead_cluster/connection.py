"""Reaches a given scheduler, or starts a cluster on this machine."""

import logging
from argparse import Namespace
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

import cloudpickle
import dask.config
from dask.system import CPU_COUNT
from distributed import Client, LocalCluster
from distributed.system import MEMORY_LIMIT

from . import remote
from .errors import USAGE, DriverError

LOOPBACK = "127.0.0.1"
# Even a scheduler that is up can take seconds to answer on a busy machine.
LEAST_CONNECT_SECONDS = 15

# The workers only wait for child processes, so Dask's watch on their own code is wasted CPU time.
LOCAL_CONFIG = {
    "distributed.worker.profile.enabled": False,
    "distributed.admin.tick.interval": "500ms",
    "distributed.admin.system-monitor.interval": "5s",
    "distributed.worker.memory.monitor-interval": "5s",
}


@contextmanager
def connect(options: Namespace) -> Iterator[Client]:
    """A client whose workers all have a memory resource, if they have a memory limit."""
    cloudpickle.register_pickle_by_value(remote)
    # It logs tracebacks for a lost scheduler, which the driver reports in a line.
    logging.getLogger("distributed.client").setLevel(logging.CRITICAL)
    with ExitStack() as stack:
        if options.scheduler:
            client = stack.enter_context(_reach(options.scheduler, options.wait))
        else:
            stack.enter_context(dask.config.set(LOCAL_CONFIG))
            client = stack.enter_context(Client(stack.enter_context(_local_cluster(options))))
        client.register_plugin(remote.DeclareMemory())
        client.register_plugin(remote.ExpectMemory())
        yield client


def _reach(address: str, seconds: float) -> Client:
    try:
        return Client(address, timeout=max(seconds, LEAST_CONNECT_SECONDS))
    except OSError as error:
        raise DriverError(f"cannot reach a scheduler at {address}: {error}") from None
    except ValueError as error:
        raise DriverError(f"{address} is no scheduler's address: {error}", USAGE) from None


def _local_cluster(options: Namespace) -> LocalCluster:
    """Dask listens on every interface unless each of its servers is given an address."""
    workers = options.workers or 1
    return LocalCluster(
        n_workers=workers,
        threads_per_worker=options.worker_slots or max(1, CPU_COUNT // options.threads // workers),
        resources={remote.MEMORY: options.worker_memory or MEMORY_LIMIT * 2 // 3 // workers},
        processes=True,
        host=LOOPBACK,
        dashboard_address=f"{LOOPBACK}:0",
        worker_dashboard_address=f"{LOOPBACK}:0",
        # Ctrl-C then reaches only the driver, which closes the workers in good order.
        preload=["import os; os.setpgid(0, 0)"],
        silence_logs=logging.CRITICAL,
    )
