"""Proves the 6 by 6 game on two workers in network namespaces of their own, and cuts one off.

usage: unshare --map-root-user --net python partitioned.py FOLDER

It runs in a namespace itself, so nothing here can reach the machine's network.
"""

import json
import os
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path

import psutil
from distributed import Client
from harness import Driver, crownhead, freeze_job, kill, wait_until

GAME = ["--variant", "english-6x6"]
SCHEDULER = "10.0.0.1"
PORT = 8786


def ip(command, inside=None):
    enter = ["nsenter", "--target", str(inside), "--net"] if inside else []
    subprocess.run([*enter, "ip", *command.split()], check=True)


def main(folder, stack):
    def start(*command):
        settings = {"PYTHONPATH": "", "DASK_TEMPORARY_DIRECTORY": str(folder)}
        settings["DASK_DISTRIBUTED__SCHEDULER__WORKER_TTL"] = "5s"
        log = stack.enter_context((folder / "dask.log").open("a"))
        process = psutil.Popen(command, env=os.environ | settings, stdout=log, stderr=log)
        stack.callback(kill, process)
        return process

    def start_worker(number):
        holder = start("unshare", "--net", "sleep", "infinity")
        wait_until(lambda: holder.name() == "sleep")
        ip(f"link add link{number} type veth peer name own netns {holder.pid}")
        ip(f"link set link{number} master switch up")
        host = f"10.0.0.{number}"
        for command in (f"address add {host}/24 dev own", "link set own up", "link set lo up"):
            ip(command, holder.pid)
        options = ["--nthreads", "1", "--no-nanny", "--memory-limit", "2GiB", "--no-dashboard"]
        enter = ["nsenter", "--target", str(holder.pid), "--net"]
        return start(*enter, *dask, "worker", address, "--host", host, *options)

    dask, address = [sys.executable, "-P", "-m", "dask"], f"tcp://{SCHEDULER}:{PORT}"
    ip("link add switch type bridge")
    ip(f"address add {SCHEDULER}/24 dev switch")
    ip("link set switch up")
    ip("link set lo up")
    start(*dask, "scheduler", "--host", SCHEDULER, "--port", str(PORT), "--no-dashboard")
    workers = [start_worker(number) for number in (2, 3)]
    client = stack.enter_context(Client(address, timeout=120))
    client.wait_for_workers(2)

    db, state = folder / "db", folder / "state"
    crownhead("generate", *GAME, "--pieces", 4, "--db", db)
    options = ["--db", db, "--state", state, "--piece-nodes", 16000, "--nodes", 500, "--json"]
    options += ["--job-time", 0.1, "--job-memory", "200M", "--memory", "1G", "--batch", 6]
    driver = Driver("prove", "start", *GAME, *options, "--scheduler", address)
    stack.callback(lambda: driver.process.poll() is None and kill(driver.process))
    wait_until(lambda: driver.process.poll() is not None or any(state.glob("pieces/*.piece")))
    _, job = freeze_job(workers[:1], "prove", driver)
    ip("link set link2 down")
    job.resume()
    result = driver.exits(0).json()
    checked = crownhead("check", state, *GAME, "--db", db)
    print(json.dumps({"result": result, "checked": checked, "workers": len(client.nthreads())}))


if __name__ == "__main__":
    with ExitStack() as cleaning:
        main(Path(sys.argv[1]), cleaning)
