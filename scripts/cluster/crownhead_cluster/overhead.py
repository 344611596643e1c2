"""Measures the CPU time of a build on a local cluster against that of `generate`."""

import ctypes
import filecmp
import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from pathlib import Path

from .errors import FAULT, USAGE, DriverError
from .program import Program, ending

PR_SET_CHILD_SUBREAPER = 36
WORKERS = 2


def overhead(program: Program, goal_args: Sequence[str], as_json: bool) -> int:
    """Builds a goal both ways in empty directories, with two threads in all."""
    # An orphan then becomes a child of this process, so no descendant's time goes uncounted.
    if sys.platform != "linux" or ctypes.CDLL(None).prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0):
        raise DriverError("counting the time of every process needs Linux", USAGE)
    driver = [sys.executable, "-P", "-m", __package__, "build", "--crownhead", program.path]
    commands = {
        "generate": [program.path, "generate", "--threads", str(WORKERS)],
        "cluster": [*driver, "--workers", str(WORKERS), "--worker-slots", "1"],
    }
    with tempfile.TemporaryDirectory() as folder:
        times = {
            name: _measure([*command, *goal_args, "--quiet", "--db", f"{folder}/{name}"])
            for name, command in commands.items()
        }
        if not _same_files(Path(folder, "generate"), Path(folder, "cluster")):
            raise DriverError("the cluster's files differ from those of generate")
    ratio = times["cluster"]["cpu_seconds"] / times["generate"]["cpu_seconds"]
    if as_json:
        print(json.dumps(times | {"ratio": ratio}))
    else:
        for name, taken in times.items():
            print(f"{name:8}  {taken['cpu_seconds']:.1f} CPU-s in {taken['seconds']:.1f} s")
        print(f"The cluster takes {ratio:.2f} times the CPU time, and its files are the same")
    return 0


def _measure(command: Sequence[str]) -> dict[str, float]:
    before, started = os.times(), time.monotonic()
    status = subprocess.run(command, stdout=subprocess.DEVNULL, check=False).returncode
    if status:
        raise DriverError(f"the build {ending(status)}", USAGE if status == USAGE else FAULT)
    try:
        while True:
            os.wait()
    except ChildProcessError:
        after = os.times()
    user = after.children_user - before.children_user
    system = after.children_system - before.children_system
    return {"cpu_seconds": user + system, "seconds": time.monotonic() - started}


def _same_files(first: Path, second: Path) -> bool:
    names, other_names = (
        sorted(path.relative_to(top) for path in top.rglob("*") if path.is_file())
        for top in (first, second)
    )
    return names == other_names and all(
        filecmp.cmp(first / name, second / name, shallow=False) for name in names
    )
