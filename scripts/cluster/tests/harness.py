"""Real processes for the tests: a scheduler, workers and the driver, all on loopback."""

import json
import os
import signal
import subprocess
import sys
import time
from contextlib import suppress
from functools import partial
from pathlib import Path

import psutil
from distributed import Client

HOME = Path(__file__).resolve().parents[1]
CROWNHEAD = os.environ.get("CROWNHEAD_PROGRAM", str(HOME.parents[1] / "target/debug/crownhead"))
ON_LOOPBACK = ["--host", "127.0.0.1", "--dashboard-address", "127.0.0.1:0"]
# Only a guard against hanging: nothing is asserted about speed.
PATIENCE_SECONDS = 300


def wait_until(find):
    """The first result that is true."""
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not (found := find()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.005)
    return found


def crownhead(*args):
    """The JSON lines of a command that succeeds."""
    ended = subprocess.run([CROWNHEAD, *map(str, args), "--json"], capture_output=True, text=True)
    assert ended.returncode == 0, ended.stderr
    return [json.loads(line) for line in ended.stdout.splitlines()]


def files(folder):
    paths = (path for path in folder.rglob("*") if path.is_file())
    return {path.relative_to(folder): path.read_bytes() for path in paths}


def has_ended(process):
    try:
        return not process.is_running() or process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def kill(process):
    process.kill()
    process.wait()


def hosts_listened_on(processes):
    sockets = []
    for process in processes:
        try:
            sockets += process.net_connections()
        except psutil.Error:
            # A job may be just ending; any other process must be readable.
            wait_until(partial(has_ended, process))
    return {socket.laddr.ip for socket in sockets if socket.status == psutil.CONN_LISTEN}


def freeze_job(parents, word, driver):
    """Stops a job with this in its arguments, so that it is sure to be running until it is resumed.

    Returns the process that started it, and the job.
    """

    def attempt():
        assert driver.process.poll() is None, "the driver ended before a job was caught"
        for parent in parents:
            for child in parent.children(recursive=True):
                with suppress(psutil.NoSuchProcess):
                    words = child.cmdline()
                    if "--job" in words and word in " ".join(words) and freeze(child):
                        return parent, child
        return None

    def freeze(child):
        child.send_signal(signal.SIGSTOP)
        wait_until(lambda: has_ended(child) or child.status() == psutil.STATUS_STOPPED)
        return not has_ended(child)

    return wait_until(attempt)


class Driver:
    def __init__(self, *args, program=CROWNHEAD):
        command = [HOME / "run", *map(str, args), "--crownhead", program]
        self.process = psutil.Popen(
            command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True
        )

    def exits(self, status):
        try:
            self.stdout, self.stderr = self.process.communicate(timeout=PATIENCE_SECONDS)
        except subprocess.TimeoutExpired:
            kill(self.process)
            raise
        assert self.process.returncode == status, self.stderr
        assert "Traceback" not in self.stderr, self.stderr
        return self

    def json(self):
        return json.loads(self.stdout)


class Cluster:
    """Dask's own commands, run where they cannot import the driver."""

    def __init__(self, folder):
        self._folder, self._started, self.workers = folder, [], []
        contact = folder / "scheduler.json"
        self.scheduler = self._dask("scheduler", "--port", "0", "--scheduler-file", contact)
        wait_until(lambda: contact.exists() and contact.read_text().rstrip().endswith("}"))
        self.address = json.loads(contact.read_text())["address"]
        self.client = Client(self.address, set_as_default=False)

    def have_two_workers(self):
        """Replaces those that were killed. Both have 2 GiB, declared in a different way."""
        self.workers = [worker for worker in self.workers if worker.poll() is None]
        for memory in (["--resources", f"memory={2 << 30}"], ["--memory-limit", "2GiB"]):
            if not any(memory[1] in worker.args for worker in self.workers):
                self.add_worker(*memory)
        wait_until(lambda: len(self.client.nthreads()) == 2 or time.sleep(0.1))

    def add_worker(self, *memory):
        options = ["--nthreads", "1", "--no-nanny", *memory]
        self.workers.append(self._dask("worker", self.address, *options))
        return self.workers[-1]

    def close(self):
        self.client.close()
        for process in self._started:
            if process.poll() is None:
                kill(process)

    def _dask(self, *args):
        command = [sys.executable, "-P", "-m", "dask", *map(str, args), *ON_LOOPBACK]
        environment = os.environ | {"PYTHONPATH": "", "DASK_TEMPORARY_DIRECTORY": str(self._folder)}
        with (self._folder / "dask.log").open("a") as log:
            process = psutil.Popen(command, env=environment, stdout=log, stderr=log)
        self._started.append(process)
        return process
